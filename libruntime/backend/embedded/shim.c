// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "shim.h"

#include <ctype.h>
#include <fenv.h>
#include <linux/futex.h>
#include <sys/syscall.h>

void wake_up_all(wait_queue_head_t *queue)
{
	__atomic_add_fetch(&queue->wakeups, 1, __ATOMIC_SEQ_CST);
	if (__atomic_load_n(&queue->sleepers, __ATOMIC_SEQ_CST))
		syscall(SYS_futex, &queue->wakeups, FUTEX_WAKE_PRIVATE, INT_MAX);
}

bool shim_sleep(wait_queue_head_t *queue, u32 wakeups, u64 deadline_ns)
{
	struct timespec deadline = timespec_of(deadline_ns);
	bool timed_out;

	__atomic_add_fetch(&queue->sleepers, 1, __ATOMIC_SEQ_CST);
	timed_out = syscall(SYS_futex, &queue->wakeups, FUTEX_WAIT_BITSET_PRIVATE, wakeups,
			    deadline_ns < KTIME_MAX ? &deadline : nullptr, nullptr,
			    FUTEX_BITSET_MATCH_ANY) &&
		    errno == ETIMEDOUT;
	__atomic_sub_fetch(&queue->sleepers, 1, __ATOMIC_SEQ_CST);
	return !timed_out;
}

#ifdef __x86_64__
/* fenv.h would also save the x87 state, which costs more than a small launch. */
#define MXCSR_DEFAULT 0x1f80
#define MXCSR_FLAGS 0x3f

static thread_local u32 callers_mxcsr;

void kernel_fpu_begin(void)
{
	callers_mxcsr = __builtin_ia32_stmxcsr();
	if ((callers_mxcsr & ~MXCSR_FLAGS) != MXCSR_DEFAULT)
		__builtin_ia32_ldmxcsr(MXCSR_DEFAULT);
}

void kernel_fpu_end(void)
{
	if (__builtin_ia32_stmxcsr() != callers_mxcsr)
		__builtin_ia32_ldmxcsr(callers_mxcsr);
}
#else
static thread_local fenv_t callers_environment;

void kernel_fpu_begin(void)
{
	fegetenv(&callers_environment);
	fesetenv(FE_DFL_ENV);
}

void kernel_fpu_end(void)
{
	fesetenv(&callers_environment);
}
#endif

int kstrtou32(const char *text, unsigned int base, u32 *value)
{
	char *end;
	u64 parsed = strtoull(text, &end, (int)base);

	if (!isdigit((u8)*text) || *end || parsed > U32_MAX)
		return -EINVAL;
	*value = parsed;
	return 0;
}

void *mt_find(struct maple_tree *tree, unsigned long *index, unsigned long limit)
{
	uint64_t first, last;
	void *value = range_map_next(&tree->map, *index, &first, &last);

	if (!value || first > limit)
		return nullptr;
	*index = last + 1;
	return value;
}

int idr_alloc_cyclic(struct idr *idr, void *value, int start, int end, int flags)
{
	int last = end > 0 ? end - 1 : INT_MAX, err;

	do {
		idr->latest = idr->latest >= start && idr->latest < last ? idr->latest + 1 : start;
		err = range_map_insert(&idr->map, idr->latest, idr->latest, value);
	} while (err == -EEXIST);
	return err ?: idr->latest;
}

void *idr_get_next(struct idr *idr, int *id)
{
	uint64_t first, last;
	void *value = range_map_next(&idr->map, *id, &first, &last);

	if (value)
		*id = (int)first;
	return value;
}
