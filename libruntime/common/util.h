/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Small things that all userspace code shares. */
#ifndef UTIL_H
#define UTIL_H

#include <errno.h>
#include <pthread.h>
#include <stdcountof.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define MSEC_PER_SEC 1000L
#define NSEC_PER_USEC 1000L
#define NSEC_PER_MSEC 1000000L
#define NSEC_PER_SEC 1000000000L

#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

/* Each argument is evaluated once, into a variable whose name lets these nest. */
#define CHOOSE_NUMBERED(a, compare, b, n)                          \
	({                                                         \
		typeof((a) + (b)) left_##n = (a), right_##n = (b); \
		left_##n compare right_##n ? left_##n : right_##n; \
	})
#define CHOOSE(a, compare, b, n) CHOOSE_NUMBERED(a, compare, b, n)
#define min(a, b) CHOOSE(a, <, b, __COUNTER__)
#define max(a, b) CHOOSE(a, >, b, __COUNTER__)

#define DIV_ROUND_UP(value, divisor) (((value) + (divisor) - 1) / (divisor))
#define ALIGN(value, multiple) (DIV_ROUND_UP(value, multiple) * (multiple))
#define ALIGN_DOWN(value, multiple) ((value) / (multiple) * (multiple))

/* Returns from the function if @call fails, with its result. */
#define TRY(call)                         \
	do {                              \
		int try_error = (call);   \
		if (try_error)            \
			return try_error; \
	} while (0)

static inline void unlock_variable(pthread_mutex_t *const *mutex)
{
	pthread_mutex_unlock(*mutex);
}

/* Holds @mutex until the end of the scope. */
#define GUARD(mutex)                                                                \
	[[gnu::cleanup(unlock_variable)]] pthread_mutex_t *const guarded = (mutex); \
	pthread_mutex_lock(guarded)

static inline uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static inline struct timespec timespec_of(uint64_t ns)
{
	return (struct timespec){ (time_t)(ns / NSEC_PER_SEC), (long)(ns % NSEC_PER_SEC) };
}

/* Returns at a signal of @condition, or at the latest when monotonic_ns() is @deadline_ns. */
static inline void wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex,
			      uint64_t deadline_ns)
{
	const struct timespec deadline = timespec_of(deadline_ns);

	pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &deadline);
}

/* For an address in a kernel's arguments, at any alignment. */
static inline void add_to_address(void *field, uint64_t distance)
{
	uint64_t address;

	__builtin_memcpy(&address, field, sizeof(address));
	address += distance;
	__builtin_memcpy(field, &address, sizeof(address));
}

/* The folders on the way to @path. False, with errno, if one cannot be made. */
static inline bool make_parents(char *path)
{
	bool made = true;

	for (char *slash = path; made && (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		made = !mkdir(path, 0750) || errno == EEXIST;
	}
	return made;
}

/* Keeps text that came from outside from driving a terminal. */
static inline void make_printable(char *text)
{
	for (unsigned char *c = (unsigned char *)text; *c; c++) {
		/* 0xc2 0x80 to 0x9f are the C1 controls in UTF-8. */
		if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0)
			c[0] = c[1] = '?';
		else if (*c < ' ' || *c == 0x7f)
			*c = '?';
	}
}

#endif
