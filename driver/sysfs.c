// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The attributes in /sys/class/vdavinci/davinciN. Documentation/monitoring.md describes them. */
#include "sysfs.h"

#include <linux/device.h>

#include "device_model/stats.h"
#include "node.h"

#define READING(name, format, value)                                                          \
	static ssize_t name##_show(struct device *device, struct device_attribute *attribute, \
				   char *text)                                                \
	{                                                                                     \
		struct vdavinci_node *node = dev_get_drvdata(device);                         \
		struct vdavinci_device_usage usage = {};                                      \
                                                                                              \
		vd_stats_collect(&node->model, &usage);                                       \
		vd_health_read(&node->model, &node->health, &usage);                          \
		return sysfs_emit(text, format "\n", value);                                  \
	}                                                                                     \
	static DEVICE_ATTR_RO(name)

static const char *const health_names[] = { VDAVINCI_HEALTH_NAMES };

READING(soc, "%s", node->model.config->chip->name);
READING(memory_total_bytes, "%llu", node->model.config->memory_size);
READING(memory_used_bytes, "%llu", usage.memory_used);
READING(busy_percent, "%u", usage.load_percent);
READING(bytes_per_second, "%llu", usage.bytes_per_second);
READING(power_milliwatts, "%u", usage.milliwatts);
READING(temperature_celsius, "%u", usage.celsius);
READING(health, "%s", health_names[usage.health]);
READING(ecc_corrected, "%u", usage.corrected.since_reset);
READING(ecc_uncorrected, "%u", usage.uncorrected.since_reset);

static struct attribute *attributes[] = {
	&dev_attr_soc.attr,
	&dev_attr_memory_total_bytes.attr,
	&dev_attr_memory_used_bytes.attr,
	&dev_attr_busy_percent.attr,
	&dev_attr_bytes_per_second.attr,
	&dev_attr_power_milliwatts.attr,
	&dev_attr_temperature_celsius.attr,
	&dev_attr_health.attr,
	&dev_attr_ecc_corrected.attr,
	&dev_attr_ecc_uncorrected.attr,
	NULL,
};

static const struct attribute_group group = { .attrs = attributes };

const struct attribute_group *vdavinci_sysfs_groups[] = { &group, NULL };
