// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The module's parameters, and the devices that they ask for. */
#include <linux/module.h>

#include "node.h"

/* As text, so that the model checks them as it does the embedded backend's settings. */
static char *devices, *memory_mb, *soc, *simd;
module_param(devices, charp, 0444);
MODULE_PARM_DESC(devices, "Number of devices (default: 1)");
module_param(memory_mb, charp, 0444);
MODULE_PARM_DESC(memory_mb, "Memory of each device, in MiB (default: the chip's)");
module_param(soc, charp, 0444);
MODULE_PARM_DESC(soc, "Chip to model (default: " VD_DEFAULT_SOC ")");
module_param(simd, charp, 0444);
MODULE_PARM_DESC(simd, "avx2 or baseline (default: the best that the CPU runs)");

static struct vd_config config;
static struct vdavinci_node *nodes[VDAVINCI_MAX_DEVICES];

static void remove_nodes(u32 count)
{
	while (count--)
		vdavinci_node_destroy(nodes[count]);
	vdavinci_nodes_fini();
}

static int __init vdavinci_init(void)
{
	struct vd_settings settings = { devices, memory_mb, soc, simd };
	struct vd_refusal refusal;
	int err;

	err = vd_config_parse(&config, &settings, &refusal);
	if (err) {
		pr_err(KBUILD_MODNAME ": %s=%*pE: expected %s\n", refusal.name,
		       (int)strlen(refusal.value), refusal.value, refusal.expected);
		return err;
	}

	err = vdavinci_nodes_init();
	if (err)
		return err;
	for (u32 i = 0; i < config.devices; i++) {
		nodes[i] = vdavinci_node_create(&config, i);
		if (IS_ERR(nodes[i])) {
			remove_nodes(i);
			return PTR_ERR(nodes[i]);
		}
	}
	return 0;
}
module_init(vdavinci_init);

static void __exit vdavinci_exit(void)
{
	remove_nodes(config.devices);
}
module_exit(vdavinci_exit);

MODULE_DESCRIPTION("Virtual Ascend-style NPU");
MODULE_LICENSE("Dual MIT/GPL");
