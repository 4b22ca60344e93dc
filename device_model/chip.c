// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The chips that can be modelled. */
#include "chip.h"

/* In KiB. One flat memory stands for a core's UB, L1, L0A, L0B and L0C. */
#define BUFFERS(ub, l1, l0ab, l0c) ((ub) + (l1) + 2 * (l0ab) + (l0c)) << 10, (ub) << 10

static const struct vd_chip chips[] = {
	{ "Ascend910B3", NULL, 20, 40, BUFFERS(192, 512, 64, 128), 192, 65536, 2048, 90, true },
	{ "Ascend910A", "Ascend910", 32, 32, BUFFERS(256, 1024, 64, 256), 32, 32768, 2048, 90,
	  true },
	{ "Ascend310P3", NULL, 8, 7, BUFFERS(256, 1024, 64, 256), 16, 44280, 1024, 8, false },
	{ "Ascend310B4", NULL, 1, 1, BUFFERS(256, 1024, 64, 128), 4, 15609, 512, 8, false },
};

const char vd_chip_names[] = "Ascend910B3, Ascend910, Ascend310P3 or Ascend310B4";

const struct vd_chip *vd_chip_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
		const struct vd_chip *chip = &chips[i];

		if (!strcasecmp(name, chip->name) ||
		    (chip->alias && !strcasecmp(name, chip->alias)))
			return chip;
	}
	return NULL;
}
