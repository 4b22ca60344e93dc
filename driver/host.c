// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The machine as the model sees it: threads, CPU features and memory. */
#include <linux/cgroup.h>
#include <linux/kthread.h>
#include <linux/vmalloc.h>

#include <asm/cpufeature.h>

#include "device_model/space.h"
#include "gem.h"

struct vd_thread {
	struct task_struct *task;
	void (*run)(void *argument);
	void *argument;
};

u64 vd_host_memory_available(void)
{
	return (u64)si_mem_available() << PAGE_SHIFT;
}

bool vd_host_run_map(struct vd_run *run)
{
	unsigned long count = run->whole.window.size >> PAGE_SHIFT, done = 0;
	struct page **pages;

	if (count > VDAVINCI_MAX_PAGES)
		return false;
	pages = kvmalloc_array(count, sizeof(*pages), VD_GFP);
	if (!pages)
		return false;
	for (u32 i = 0; i < run->count; i++) {
		const struct vd_window *part = &run->parts[i]->window;

		for (u64 offset = 0; offset < part->size; offset += PAGE_SIZE) {
			pages[done++] = vmalloc_to_page(part->memory + offset);
			cond_resched();
		}
	}
	run->whole.window.memory = vmap(pages, count, VM_MAP, PAGE_KERNEL);
	kvfree(pages);
	return run->whole.window.memory;
}

void vd_host_run_unmap(struct vd_run *run)
{
	vunmap(run->whole.window.memory);
}

void vd_host_give_way(void)
{
	cond_resched();
}

u32 vd_host_cpu_count(void)
{
	return cpumask_weight_and(current->cpus_ptr, cpu_active_mask);
}

u32 vd_host_cpu_features(void)
{
	bool avx2 = boot_cpu_has(X86_FEATURE_AVX2) && boot_cpu_has(X86_FEATURE_FMA) &&
		    boot_cpu_has(X86_FEATURE_F16C) &&
		    cpu_has_xfeatures(XFEATURE_MASK_SSE | XFEATURE_MASK_YMM, NULL);

	return avx2 ? VD_CPU_AVX2 : 0;
}

static int thread_main(void *data)
{
	struct vd_thread *thread = data;

	thread->run(thread->argument);
	return 0;
}

struct vd_thread *vd_host_thread_start(void (*run)(void *argument), void *argument, u32 index)
{
	struct vd_thread *thread = kzalloc(sizeof(*thread), VD_GFP);

	if (!thread)
		return NULL;
	thread->run = run;
	thread->argument = argument;
	thread->task = kthread_create(thread_main, thread, "vdavinci%u/%d", index, current->tgid);
	if (IS_ERR(thread->task))
		goto free_thread;
	/* It may return before kthread_stop() is called. */
	get_task_struct(thread->task);

	/* Its time is the client's, under the client's limits. */
	if (cgroup_attach_task_all(current, thread->task) ||
	    set_cpus_allowed_ptr(thread->task, current->cpus_ptr)) {
		vd_host_thread_join(thread);
		return NULL;
	}
	set_user_nice(thread->task, task_nice(current));
	wake_up_process(thread->task);
	return thread;

free_thread:
	kfree(thread);
	return NULL;
}

void vd_host_thread_join(struct vd_thread *thread)
{
	kthread_stop(thread->task);
	put_task_struct(thread->task);
	kfree(thread);
}
