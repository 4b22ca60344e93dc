/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef DCMI_FAULTS_H
#define DCMI_FAULTS_H

#include "cards.h"

/* Stores the error codes of the usage's alarms, and counts them. */
int fault_codes(const struct vdavinci_device_usage *usage, unsigned int *codes);

#endif
