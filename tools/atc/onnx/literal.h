/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ONNX_LITERAL_H
#define ONNX_LITERAL_H

#include "tools/atc/onnx/onnx.pb-c.h"
#include "tools/atc/source.h"

#define EXPORT_AGAIN "Export or copy the model again."

/*
 * External data has to be in @folder, a real path. It frees the tensor's own bytes. Returns the
 * literal's size.
 */
size_t read_literal(struct literal *literal, Onnx__Tensor *tensor, const char *folder);

#endif
