/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * All that the device model needs from its host. The model uses the kernel's names; in userspace
 * the embedded backend's shim.h supplies them. Each backend implements the vd_host_ functions.
 */
#ifndef VD_HOST_H
#define VD_HOST_H

#ifdef __KERNEL__
#include <linux/atomic.h>
#include <linux/capability.h>
#include <linux/delay.h>
#include <linux/idr.h>
#include <linux/kernel.h>
#include <linux/kref.h>
#include <linux/log2.h>
#include <linux/maple_tree.h>
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/nospec.h>
#include <linux/overflow.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/spinlock.h>
#include <linux/string.h>
#include <linux/stringify.h>
#include <linux/timekeeping.h>
#include <linux/uaccess.h>
#include <linux/wait.h>

#include <asm/fpu/api.h>

#include "driver/tracepoints.h"

#define VD_RETPOLINES
#else
#include "shim.h"
#endif

/* Charged to the caller's cgroup, and failing rather than waking the OOM killer. */
#define VD_GFP (GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

/*
 * The FPU guard keeps the scheduler out, and a hostile descriptor can make one instruction last for
 * most of a second. So each loop that can be long calls this. Cached bindings stay valid meanwhile.
 */
static inline void vd_allow_preemption(void)
{
	if (likely(!need_resched()))
		return;
	kernel_fpu_end();
	cond_resched();
	kernel_fpu_begin();
}

struct vd_buffer;
struct vd_client;
struct vd_client_stats;
struct vd_device;
struct vd_run;
struct vd_thread;

/* Zeroed, page-aligned memory with one reference, or NULL. The last put calls vd_buffer_fini(). */
struct vd_buffer *vd_host_buffer_create(struct vd_client *client, u64 size, u32 flags);
/* The same, of the caller's pages. Returns 0, -EFAULT or -ENOMEM. */
int vd_host_buffer_register(struct vd_client *client, u64 address, u64 size, u32 flags,
			    struct vd_buffer **buffer);
void vd_host_buffer_put(struct vd_buffer *buffer);

/* Maps the pages of @run's parts once more, end to end, and sets its window's memory. */
bool vd_host_run_map(struct vd_run *run);
void vd_host_run_unmap(struct vd_run *run);

/* The client has been finalised, and the last buffer that was charged to it is gone. */
void vd_host_client_free(struct vd_client *client);

/* A handle holds a reference of its own, and a lookup returns a new one. */
int vd_host_handle_create(struct vd_client *client, struct vd_buffer *buffer, u32 *handle);
int vd_host_handle_delete(struct vd_client *client, u32 handle);
struct vd_buffer *vd_host_handle_lookup(struct vd_client *client, u32 handle);
int vd_host_map_offset(struct vd_client *client, u32 handle, u64 *offset);

/* Bytes that the host can still give. */
u64 vd_host_memory_available(void);

/* @pid is zero for a process that the caller's namespace does not see. */
typedef void vd_client_visitor(void *context, u32 pid, const char *name,
			       const struct vd_client_stats *stats);
void vd_host_for_each_client(struct vd_device *device, vd_client_visitor *visit, void *context);

/* Threads take the calling thread's CPUs and cgroups. NULL if one cannot be started. */
u32 vd_host_cpu_count(void);
/* Lets another thread have the CPU, if one wants it. May sleep. */
void vd_host_give_way(void);
struct vd_thread *vd_host_thread_start(void (*run)(void *argument), void *argument, u32 index);
void vd_host_thread_join(struct vd_thread *thread);

enum vd_cpu_feature {
	VD_CPU_AVX2 = 1 << 0, /* with FMA and F16C */
	VD_CPU_AVX512 = 1 << 1, /* F, BW, DQ and VL */
	VD_CPU_FAST_BF16 = 1 << 2, /* a vdpbf16ps that beats two FMAs, and VNNI */
};

u32 vd_host_cpu_features(void);

#endif
