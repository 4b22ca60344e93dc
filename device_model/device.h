/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VD_DEVICE_H
#define VD_DEVICE_H

#include "chip.h"
#include "uapi/vdavinci_accel.h"

#define VD_MAX_MEMORY_MB 1048576

/* What a user may set, as text; NULL or empty for the default. */
struct vd_settings {
	const char *devices;
	const char *memory_mb;
	const char *soc;
	const char *simd;
};

struct vd_config {
	u32 devices;
	u64 memory_size;
	const struct vd_chip *chip;
	const struct vd_simd *simd;
};

/* Why a setting was refused: "@name=@value: expected @expected". */
struct vd_refusal {
	const char *name;
	const char *value;
	const char *expected;
};

struct vd_device {
	const struct vd_config *config;
	u32 index;
	atomic64_t memory_used; /* by the clients of this instance of the model */
};

int vd_config_parse(struct vd_config *config, const struct vd_settings *settings,
		    struct vd_refusal *refusal);
void vd_device_init(struct vd_device *device, const struct vd_config *config, u32 index);

int vd_device_info(struct vd_client *client, struct vdavinci_device_info *info);

#endif
