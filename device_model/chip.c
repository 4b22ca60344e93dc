// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The chips that can be modelled. */
#include "chip.h"

/* One flat memory stands for a core's UB, L1, L0A, L0B and L0C, given in KiB. */
#define LOCAL_SIZE(ub, l1, l0ab, l0c) (((ub) + (l1) + 2 * (l0ab) + (l0c)) << 10)

static const struct vd_chip chips[] = {
	{ "Ascend910B3", NULL, 20, 40, LOCAL_SIZE(192, 512, 64, 128), 65536, 2048, true },
	{ "Ascend910A", "Ascend910", 32, 32, LOCAL_SIZE(256, 1024, 64, 256), 32768, 2048, true },
	{ "Ascend310P3", NULL, 8, 7, LOCAL_SIZE(256, 1024, 64, 256), 44280, 1024, false },
	{ "Ascend310B4", NULL, 1, 1, LOCAL_SIZE(256, 1024, 64, 128), 15609, 512, false },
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
