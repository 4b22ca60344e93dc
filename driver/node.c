// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Programs look for /dev/davinciN, so each DRM device gets a second node: one of our own major,
 * with the DRM minor's number, by which the DRM core finds the device.
 */
#include "node.h"

#include <linux/cdev.h>
#include <linux/platform_device.h>

#include "compat.h"
#include "file.h"
#include "prime.h"
#include "sysfs.h"

#define MINOR_COUNT (MINORMASK + 1)

static dev_t first_devt;
static struct class *node_class;

static const struct drm_driver vdavinci_driver = {
	.driver_features = DRIVER_GEM | COMPAT_DRIVER_NODE,
	.fops = &vdavinci_file_operations,
	.open = vdavinci_file_open,
	.postclose = vdavinci_file_close,
	.gem_prime_import = vdavinci_prime_import,
	.name = VDAVINCI_DRIVER_NAME,
	.desc = "Virtual Ascend-style NPU",
	.major = 1,
	COMPAT_DRIVER_FIELDS
};

static char *node_mode(COMPAT_DEVNODE_CONST struct device *device, umode_t *mode)
{
	if (mode)
		*mode = 0660;
	return NULL;
}

int vdavinci_nodes_init(void)
{
	int err = alloc_chrdev_region(&first_devt, 0, MINOR_COUNT, VDAVINCI_DRIVER_NAME);

	if (err)
		return err;
	node_class = compat_class_create(VDAVINCI_DRIVER_NAME);
	if (IS_ERR(node_class)) {
		unregister_chrdev_region(first_devt, MINOR_COUNT);
		return PTR_ERR(node_class);
	}
	node_class->devnode = node_mode;
	node_class->dev_groups = vdavinci_sysfs_groups;
	return 0;
}

void vdavinci_nodes_fini(void)
{
	class_destroy(node_class);
	unregister_chrdev_region(first_devt, MINOR_COUNT);
}

bool vdavinci_node_is_ours(const struct inode *inode)
{
	return imajor(inode) == MAJOR(first_devt);
}

/* Exactly one minor: drm_open() looks minors up globally, and would open another driver's. */
static int add_cdev(struct vdavinci_node *node)
{
	dev_t devt = MKDEV(MAJOR(first_devt), compat_drm_minor(&node->drm));
	int err;

	node->cdev = cdev_alloc();
	if (!node->cdev)
		return -ENOMEM;
	node->cdev->owner = THIS_MODULE;
	node->cdev->ops = &vdavinci_file_operations;
	err = cdev_add(node->cdev, devt, 1);
	if (err) {
		kobject_put(&node->cdev->kobj);
		return err;
	}

	err = PTR_ERR_OR_ZERO(device_create(node_class, node->drm.dev, devt, node, "davinci%u",
					    node->model.index));
	if (err)
		cdev_del(node->cdev);
	return err;
}

struct vdavinci_node *vdavinci_node_create(const struct vd_config *config, u32 index)
{
	struct platform_device *parent;
	struct vdavinci_node *node;
	int err;

	/* No driver binds to the parent, so nothing can unplug the device. */
	parent = platform_device_register_simple(VDAVINCI_DRIVER_NAME, index, NULL, 0);
	if (IS_ERR(parent))
		return ERR_CAST(parent);
	if (!devres_open_group(&parent->dev, NULL, GFP_KERNEL)) {
		err = -ENOMEM;
		goto unregister_parent;
	}
	node = devm_drm_dev_alloc(&parent->dev, &vdavinci_driver, struct vdavinci_node, drm);
	if (IS_ERR(node)) {
		err = PTR_ERR(node);
		goto release_devres;
	}

	vd_device_init(&node->model, config, index);
	INIT_LIST_HEAD(&node->files);
	mutex_init(&node->files_lock);

	err = drm_dev_register(&node->drm, 0);
	if (err)
		goto release_devres;
	err = add_cdev(node);
	if (err)
		goto unregister_drm;
	return node;

unregister_drm:
	drm_dev_unregister(&node->drm);
release_devres:
	devres_release_group(&parent->dev, NULL);
unregister_parent:
	platform_device_unregister(parent);
	return ERR_PTR(err);
}

void vdavinci_node_destroy(struct vdavinci_node *node)
{
	struct platform_device *parent = to_platform_device(node->drm.dev);

	device_destroy(node_class, node->cdev->dev);
	cdev_del(node->cdev);
	drm_dev_unregister(&node->drm);
	devres_release_group(&parent->dev, NULL);
	platform_device_unregister(parent);
}
