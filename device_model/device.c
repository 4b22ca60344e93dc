// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A device's configuration. */
#include "device.h"

#include "client.h"
#include "simd/simd.h"

static bool is_set(const char *text)
{
	return text && *text;
}

static bool parse_count(const char *text, u32 limit, u32 *count)
{
	return !is_set(text) || (!kstrtou32(text, 10, count) && *count && *count <= limit);
}

static int refuse(struct vd_refusal *refusal, const char *name, const char *value,
		  const char *expected)
{
	*refusal = (struct vd_refusal){ name, value, expected };
	return -EINVAL;
}

int vd_config_parse(struct vd_config *config, const struct vd_settings *settings,
		    struct vd_refusal *refusal)
{
	u32 memory_mb;

	config->devices = 1;
	if (!parse_count(settings->devices, VDAVINCI_MAX_DEVICES, &config->devices))
		return refuse(refusal, "devices", settings->devices,
			      "a number from 1 to " __stringify(VDAVINCI_MAX_DEVICES));

	config->chip = vd_chip_find(is_set(settings->soc) ? settings->soc : VD_DEFAULT_SOC);
	if (!config->chip)
		return refuse(refusal, "soc", settings->soc, vd_chip_names);

	memory_mb = config->chip->memory_mb;
	if (!parse_count(settings->memory_mb, VD_MAX_MEMORY_MB, &memory_mb))
		return refuse(refusal, "memory_mb", settings->memory_mb,
			      "a number from 1 to " __stringify(VD_MAX_MEMORY_MB));
	config->memory_size = (u64)memory_mb << 20;

	config->simd = vd_simd_find(is_set(settings->simd) ? settings->simd : NULL);
	if (!config->simd)
		return refuse(refusal, "simd", settings->simd, vd_simd_names);
	return 0;
}

void vd_device_init(struct vd_device *device, const struct vd_config *config, u32 index)
{
	device->config = config;
	device->index = index;
	atomic64_set(&device->memory_used, 0);
}

int vd_device_info(struct vd_client *client, struct vdavinci_device_info *info)
{
	const struct vd_config *config = client->device->config;
	const struct vd_chip *chip = config->chip;

	*info = (struct vdavinci_device_info){
		.memory_size = config->memory_size,
		.index = client->device->index,
		.isa_version = VDAVINCI_ISA_VERSION,
		.cube_cores = chip->cube_cores,
		.vector_cores = chip->vector_cores,
		.local_size = chip->local_size,
		.max_streams = chip->max_streams,
		.workers = client->stats->workers,
		.flags = chip->hbm ? VDAVINCI_DEVICE_HBM : 0,
		.vector_buffer_size = chip->vector_buffer_size,
		.l2_size = chip->l2_mb << 20,
	};
	strscpy(info->soc, chip->name, sizeof(info->soc));
	strscpy(info->simd, config->simd->name, sizeof(info->simd));
	return 0;
}
