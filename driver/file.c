// SPDX-License-Identifier: GPL-2.0 OR MIT
/* An open of a node: one client of the model. */
#include "file.h"

#include <linux/seq_file.h>

#include <drm/drm_gem.h>
#include <drm/drm_ioctl.h>

#include "compat.h"
#include "node.h"

/* A client's workers are kthreads, which no pids limit stops. */
#define MAX_FILES 512

static atomic64_t files_opened;

int vdavinci_file_open(struct drm_device *drm, struct drm_file *drm_file)
{
	struct vdavinci_node *node = container_of(drm, struct vdavinci_node, drm);
	struct vdavinci_file *file = kvzalloc(sizeof(*file), VD_GFP);

	if (!file)
		return -ENOMEM;

	mutex_lock(&node->files_lock);
	if (node->file_count == MAX_FILES) {
		mutex_unlock(&node->files_lock);
		kvfree(file);
		return -EUSERS;
	}
	vd_client_init(&file->client, &node->model, &file->stats, &node->health);
	file->id = atomic64_inc_return(&files_opened);
	file->drm_file = drm_file;
	file->pid = get_task_pid(current, PIDTYPE_TGID);
	get_task_comm(file->name, current->group_leader);
	list_add_tail(&file->link, &node->files);
	node->file_count++;
	mutex_unlock(&node->files_lock);

	drm_file->driver_priv = file;
	return 0;
}

void vdavinci_file_close(struct drm_device *drm, struct drm_file *drm_file)
{
	struct vdavinci_node *node = container_of(drm, struct vdavinci_node, drm);
	struct vdavinci_file *file = drm_file->driver_priv;

	vd_client_fini(&file->client);

	/* It stays listed, as nobody's, while others hold its buffers: their memory is in use. */
	mutex_lock(&node->files_lock);
	put_pid(file->pid);
	file->pid = NULL;
	node->file_count--;
	mutex_unlock(&node->files_lock);
	vd_client_put(&file->client);
}

void vd_host_client_free(struct vd_client *client)
{
	struct vdavinci_node *node = container_of(client->device, struct vdavinci_node, model);
	struct vdavinci_file *file = container_of(client, struct vdavinci_file, client);

	mutex_lock(&node->files_lock);
	list_del(&file->link);
	mutex_unlock(&node->files_lock);
	kvfree(file);
}

void vd_host_for_each_client(struct vd_device *device, vd_client_visitor *visit, void *context)
{
	struct vdavinci_node *node = container_of(device, struct vdavinci_node, model);
	struct vdavinci_file *file;

	mutex_lock(&node->files_lock);
	list_for_each_entry(file, &node->files, link)
		visit(context, pid_vnr(file->pid), file->name, &file->stats);
	mutex_unlock(&node->files_lock);
}

/* The DRM core's own nodes for this device have other permissions. */
static int open_node(struct inode *inode, struct file *filp)
{
	return vdavinci_node_is_ours(inode) ? compat_drm_open(inode, filp) : -ENODEV;
}

/*
 * Our requests bypass drm_ioctl(). It pads a short struct and cuts a long one without a word, and
 * the uapi refuses both, in code that the embedded backend shares.
 */
static long dispatch_ioctl(struct file *filp, unsigned int command, unsigned long argument)
{
	struct drm_file *drm_file = filp->private_data;
	struct vdavinci_file *file = drm_file->driver_priv;

	BUILD_BUG_ON(VDAVINCI_IOCTL_TYPE != DRM_IOCTL_BASE ||
		     VDAVINCI_IOCTL_FIRST != DRM_COMMAND_BASE ||
		     VDAVINCI_IOCTL_END != DRM_COMMAND_END);

	if (_IOC_NR(command) < DRM_COMMAND_BASE || _IOC_NR(command) >= DRM_COMMAND_END)
		return drm_ioctl(filp, command, argument);
	return vd_client_request(&file->client, command, (void __user *)argument);
}

/* The keys of drm-usage-stats.rst. drm_show_fdinfo() is not in 6.1, and would add only two. */
static void show_fdinfo(struct seq_file *out, struct file *filp)
{
	struct drm_file *drm_file = filp->private_data;
	struct vdavinci_file *file = drm_file->driver_priv;
	struct vdavinci_counters work = vd_stats_total(&file->stats);
	u64 kib = atomic64_read(&file->stats.memory_used) / SZ_1K;

	seq_printf(out, "drm-driver:\t%s\n", VDAVINCI_DRIVER_NAME);
	seq_printf(out, "drm-client-id:\t%llu\n", file->id);
	seq_printf(out, "drm-engine-compute:\t%llu ns\n", work.busy_ns);
	seq_printf(out, "drm-engine-capacity-compute:\t%u\n", file->stats.workers);
	seq_printf(out, "drm-total-memory:\t%llu KiB\n", kib);
	seq_printf(out, "drm-resident-memory:\t%llu KiB\n", kib);
}

const struct file_operations vdavinci_file_operations = {
	.owner = THIS_MODULE,
	.open = open_node,
	.release = drm_release,
	.unlocked_ioctl = dispatch_ioctl,
	.mmap = drm_gem_mmap,
	.show_fdinfo = show_fdinfo,
	.llseek = noop_llseek,
	COMPAT_FOP_FLAGS
};
