/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The part of the kernel's API that the device model uses, in userspace. */
#ifndef SHIM_H
#define SHIM_H

#include <errno.h>
#include <limits.h>
#include <linux/types.h>
#include <pthread.h>
#include <sched.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libruntime/common/range_map.h"
#include "libruntime/common/util.h"

/* Types and arithmetic */

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s8 s8;
typedef __s16 s16;
typedef __s32 s32;
typedef __s64 s64;

#define U32_MAX UINT32_MAX
#define U64_MAX ULLONG_MAX
#define S32_MAX INT32_MAX
#define SZ_4K (4 << 10)
#define SZ_8M (8 << 20)
#define SZ_64M (64 << 20)
#define PAGE_ALIGN(size) ALIGN(size, (u64)getpagesize())

#define __user
#define noinline __attribute__((__noinline__))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define __stringify_token(token) #token
#define __stringify(macro) __stringify_token(macro)
#define ARRAY_SIZE(array) countof(array)
#define offsetofend(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))
#define min_t(type, a, b) ((type)min((type)(a), (type)(b)))
#define max_t(type, a, b) max((type)(a), (type)(b))
#define clamp_t(type, value, low, high) min_t(type, max((type)(value), (type)(low)), high)
#define is_power_of_2(value) (__builtin_popcountll(value) == 1)
#define ilog2(value) (63 - __builtin_clzll(value))
#define check_add_overflow(a, b, sum) ckd_add(sum, a, b)
#define check_mul_overflow(a, b, product) ckd_mul(product, a, b)

/* Ordering. The process and the device share an address space, so speculation guards nothing. */

#define barrier() __atomic_signal_fence(__ATOMIC_SEQ_CST)
#define smp_mb() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define READ_ONCE(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define WRITE_ONCE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELAXED)
#define smp_load_acquire(pointer) __atomic_load_n(pointer, __ATOMIC_ACQUIRE)
#define smp_store_release(pointer, value) __atomic_store_n(pointer, value, __ATOMIC_RELEASE)
#define barrier_nospec() ((void)0)
#define array_index_nospec(index, size) (index)
#define array_index_mask_nospec(index, size) (~0UL)

typedef struct {
	s64 counter;
} atomic64_t;

#define atomic64_read(atomic) READ_ONCE((atomic)->counter)
#define atomic64_set(atomic, value) WRITE_ONCE((atomic)->counter, value)
#define atomic64_add_return(value, atomic) \
	__atomic_add_fetch(&(atomic)->counter, value, __ATOMIC_SEQ_CST)
#define atomic64_add(value, atomic) ((void)atomic64_add_return(value, atomic))
#define atomic64_sub(value, atomic) atomic64_add(-(value), atomic)
#define atomic64_or(bits, atomic) __atomic_or_fetch(&(atomic)->counter, bits, __ATOMIC_SEQ_CST)
#define atomic64_andnot(bits, atomic) \
	__atomic_and_fetch(&(atomic)->counter, ~(s64)(bits), __ATOMIC_SEQ_CST)

struct kref {
	u32 count;
};

#define kref_init(kref) ((kref)->count = 1)
#define kref_get(kref) __atomic_add_fetch(&(kref)->count, 1, __ATOMIC_RELAXED)

static inline void kref_put(struct kref *kref, void (*release)(struct kref *kref))
{
	if (!__atomic_sub_fetch(&kref->count, 1, __ATOMIC_ACQ_REL))
		release(kref);
}

/* Time, scheduling and locks. Signals run their handlers on the waiting thread and end no wait. */

typedef s64 ktime_t;

#define KTIME_MAX INT64_MAX
#define ktime_get_ns() ((u64)monotonic_ns())
#define usleep_range(least, most) usleep(least)
#define need_resched() false
#define cond_resched() ((void)0)
#define signal_pending(task) false
#define fatal_signal_pending(task) false

#ifdef __x86_64__
#define cpu_relax() __builtin_ia32_pause()
#else
#define cpu_relax() barrier()
#endif

struct mutex {
	pthread_mutex_t posix;
};

#define mutex_init(mutex) pthread_mutex_init(&(mutex)->posix, nullptr)
#define mutex_destroy(mutex) pthread_mutex_destroy(&(mutex)->posix)
#define mutex_lock(mutex) pthread_mutex_lock(&(mutex)->posix)
#define mutex_unlock(mutex) pthread_mutex_unlock(&(mutex)->posix)

typedef struct {
	bool held;
} spinlock_t;

#define spin_lock_init(lock) ((lock)->held = false)
#define spin_unlock(lock) smp_store_release(&(lock)->held, false)

static inline void spin_lock(spinlock_t *lock)
{
	for (u32 spins = 1;
	     READ_ONCE(lock->held) || __atomic_exchange_n(&lock->held, true, __ATOMIC_ACQUIRE);
	     spins++) {
		/* Here a holder can be preempted, perhaps by this very thread. */
		if (spins % 256)
			cpu_relax();
		else
			sched_yield();
	}
}

typedef struct {
	u32 wakeups;
	u32 sleepers;
} wait_queue_head_t;

#define init_waitqueue_head(queue) (*(queue) = (wait_queue_head_t){})
void wake_up_all(wait_queue_head_t *queue);
/* Sleeps unless the queue has been woken since it counted @wakeups. False at the deadline. */
bool shim_sleep(wait_queue_head_t *queue, u32 wakeups, u64 deadline_ns);

#define wait_event_interruptible_hrtimeout(queue, condition, timeout)                           \
	({                                                                                      \
		u64 wait_deadline = ktime_get_ns() + (u64)(timeout);                            \
		bool wait_over, wait_in_time = true;                                            \
                                                                                                \
		for (;;) {                                                                      \
			u32 wait_wakeups = __atomic_load_n(&(queue).wakeups, __ATOMIC_SEQ_CST); \
                                                                                                \
			wait_over = (condition);                                                \
			if (wait_over || !wait_in_time)                                         \
				break;                                                          \
			wait_in_time = shim_sleep(&(queue), wait_wakeups, wait_deadline);       \
		}                                                                               \
		wait_over ? 0 : -ETIME;                                                         \
	})
#define wait_event_idle(queue, condition) \
	((void)wait_event_interruptible_hrtimeout(queue, condition, KTIME_MAX))

/* A caller that stands in for a worker may have changed its rounding, or flush denormals. */
void kernel_fpu_begin(void);
void kernel_fpu_end(void);

/* The devices are the user's own, and only the module has tracepoints. */

#define capable(capability) true
#define trace_vdavinci_task_start(...) ((void)0)
#define trace_vdavinci_task_end(...) ((void)0)
#define trace_vdavinci_fault(...) ((void)0)
#define trace_vdavinci_inject(...) ((void)0)
#define trace_vdavinci_reset(...) ((void)0)

/* Memory */

#define GFP_KERNEL 0
#define GFP_KERNEL_ACCOUNT 0
#define __GFP_NOWARN 0
#define __GFP_RETRY_MAYFAIL 0

#define kzalloc(size, flags) calloc(1, size)
#define kvzalloc(size, flags) calloc(1, size)
#define kvcalloc(count, size, flags) calloc(count, size)
#define kvmalloc(size, flags) malloc(size)
#define kfree(pointer) free((void *)(pointer))
#define kvfree(pointer) free((void *)(pointer))

#define u64_to_user_ptr(address) ((void *)(uintptr_t)(address))
unsigned long copy_from_user(void *to, const void *from, unsigned long size);
unsigned long copy_to_user(void *to, const void *from, unsigned long size);
unsigned long clear_user(void *to, unsigned long size);
int copy_struct_from_user(void *to, size_t known_size, const void *from, size_t size);

/* Strings */

static inline const void *memchr_inv(const void *memory, int value, size_t size)
{
	const u8 *byte = memory;

	if (!size || (*byte == (u8)value && !memcmp(byte, byte + 1, size - 1)))
		return nullptr;
	while (*byte == (u8)value)
		byte++;
	return byte;
}

int kstrtou32(const char *text, unsigned int base, u32 *value);

static inline void strscpy(char *to, const char *from, size_t size)
{
	*(char *)mempcpy(to, from, strnlen(from, size - 1)) = '\0';
}

/* Containers */

struct maple_tree {
	struct range_map map;
};

#define mt_init(tree) (*(tree) = (struct maple_tree){})
#define mtree_destroy(tree) range_map_clear(&(tree)->map)
#define mtree_load(tree, index) range_map_find(&(tree)->map, index)
#define mtree_erase(tree, index) range_map_erase(&(tree)->map, index)
#define mtree_insert_range(tree, first, last, value, flags) \
	range_map_insert(&(tree)->map, first, last, value)
void *mt_find(struct maple_tree *tree, unsigned long *index, unsigned long limit);

struct idr {
	struct range_map map;
	int latest;
};

#define idr_init(table) (*(table) = (struct idr){})
#define idr_destroy(idr) range_map_clear(&(idr)->map)
#define idr_find(idr, id) range_map_find(&(idr)->map, id)
#define idr_remove(idr, id) range_map_erase(&(idr)->map, id)
int idr_alloc_cyclic(struct idr *idr, void *value, int start, int end, int flags);
void *idr_get_next(struct idr *idr, int *id);

#endif
