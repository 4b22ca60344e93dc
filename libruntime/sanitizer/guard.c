// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "guard.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "history.h"
#include "order.h"

/* What the host may not do to a page. */
enum guard { UNGUARDED, NO_WRITE, NO_ACCESS };

/* One instruction can touch this many pages. */
#define MAX_OPENED 4

static struct sigaction programs_segv, programs_trap;
static thread_local uintptr_t opened[MAX_OPENED];
static thread_local size_t opened_count;

#ifdef __x86_64__
#define TRAP_FLAG 0x100
#define FAULT_WRITES 2
#define PC(context) ((uintptr_t)(context)->uc_mcontext.gregs[REG_RIP])
#define WRITES(context) ((context)->uc_mcontext.gregs[REG_ERR] & FAULT_WRITES)

static bool single_step(ucontext_t *context, bool on)
{
	greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];

	*flags = on ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
	return true;
}
#else
/*
 * Here a page stays open after a harmless access, and a write to one that is unreadable seems a
 * read.
 */
#define PC(context) 0
#define WRITES(context) false
#define single_step(context, on) false
#endif

static size_t page_of(const struct allocation *allocation, uint64_t address)
{
	return (address - allocation->birth.address) / getpagesize();
}

static void protect(const struct allocation *allocation, size_t first, size_t end, enum guard guard)
{
	static const int protections[] = { PROT_READ | PROT_WRITE, PROT_READ, PROT_NONE };

	if (first < end && mprotect((char *)allocation->birth.address + first * getpagesize(),
				    (end - first) * getpagesize(), protections[guard]))
		sanitizer_fail("cannot protect pinned memory: %s. Raise vm.max_map_count",
			       strerror(errno));
}

static void raise_guards(struct allocation *allocation, struct span bytes, enum guard guard)
{
	size_t end = bytes.end ? page_of(allocation, min(bytes.end, allocation->end) - 1) + 1 : 0;

	for (size_t page = end ? page_of(allocation, bytes.start) : 0, first; page < end; page++) {
		for (first = page; page < end && allocation->guards[page] < guard; page++)
			allocation->guards[page] = guard;
		protect(allocation, first, page, guard);
		span_cover(&allocation->guarded, first, min(page + 1, end));
	}
}

static void drop_guards(struct allocation *allocation)
{
	struct span pages = allocation->guarded;

	if (!pages.end)
		return;
	protect(allocation, pages.start, pages.end, UNGUARDED);
	memset(allocation->guards + pages.start, UNGUARDED, pages.end - pages.start);
	allocation->guarded = (struct span){};
}

static void pass_on(const struct sigaction *action, int number, siginfo_t *info, void *context)
{
	if (action->sa_flags & SA_SIGINFO) {
		action->sa_sigaction(number, info, context);
	} else if (action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN) {
		action->sa_handler(number);
	} else {
		signal(number, SIG_DFL);
		raise(number);
	}
}

static void report_host_race(const struct allocation *allocation, const struct site *site,
			     const struct access *access, struct conflict conflict)
{
	char fix[160];

	snprintf(
		fix, sizeof(fix),
		"call aclrtSynchronizeStream() on stream %u first, or aclrtSynchronizeEvent() on an event behind that work.",
		conflict.actor->stream);
	report(&(struct finding){ FINDING_HOST_RACE,
				  { party_of(&(struct actor){ site }, access),
				    party_of(conflict.actor, conflict.access) },
				  &allocation->birth,
				  conflict.address,
				  fix },
	       "the host %s %s memory before the work on it was waited for",
	       access->writes ? "writes" : "reads", allocation->birth.kind);
}

static bool is_guardable(const struct allocation *allocation)
{
	return allocation &&
	       (allocation->kind == MEMORY_PINNED || allocation->kind == MEMORY_UNIFIED);
}

/*
 * The program is in its own code, so that locks and the heap can be used. False if it is no
 * guard's.
 */
static bool handle_fault(uintptr_t address, ucontext_t *context)
{
	const struct site *site = site_of_fault(PC(context));
	struct allocation *allocation;
	struct conflict conflict;
	struct access access;
	size_t page;

	GUARD(&sanitizer_lock);
	allocation = allocation_at(address);
	if (!is_guardable(allocation) || !allocation->guards)
		return false;
	page = page_of(allocation, address);
	access = (struct access){ box_of_run(address, 1),
				  .writes = WRITES(context) ||
					    allocation->guards[page] == NO_WRITE };
	conflict = history_find(allocation, &access, HOST_SLOT, host_clock());
	if (conflict.actor) {
		report_host_race(allocation, site, &access, conflict);
		drop_guards(allocation);
	}

	/* Other bytes of the page are in use. It is open for this one instruction. */
	protect(allocation, page, page + 1, UNGUARDED);
	if (allocation->guards[page] && opened_count < MAX_OPENED && single_step(context, true))
		opened[opened_count++] = address;
	return true;
}

static void on_segv(int number, siginfo_t *info, void *context)
{
	int saved = errno;

	if (info->si_code != SEGV_ACCERR || !is_sanitizing() ||
	    !handle_fault((uintptr_t)info->si_addr, context))
		pass_on(&programs_segv, number, info, context);
	errno = saved;
}

static void on_trap(int number, siginfo_t *info, void *context)
{
	if (!opened_count) {
		pass_on(&programs_trap, number, info, context);
		return;
	}
	single_step(context, false);
	GUARD(&sanitizer_lock);
	for (; opened_count; opened_count--) {
		const struct allocation *allocation = allocation_at(opened[opened_count - 1]);
		size_t page = is_guardable(allocation) && allocation->guards ?
				      page_of(allocation, opened[opened_count - 1]) :
				      SIZE_MAX;

		if (page != SIZE_MAX)
			protect(allocation, page, page + 1, allocation->guards[page]);
	}
}

/* Again each time, because a program may install its own handler later, as Python's tests do. */
static void install(int number, void (*handler)(int, siginfo_t *, void *),
		    struct sigaction *programs)
{
	struct sigaction before;

	sigaction(number,
		  &(struct sigaction){ .sa_sigaction = handler,
				       .sa_flags = SA_SIGINFO | SA_NODEFER },
		  &before);
	if (before.sa_sigaction != handler)
		*programs = before;
}

void guard_add(struct allocation *allocation, const struct footprint *footprint)
{
	if (!is_guardable(allocation) || !footprint->actor.stream)
		return;
	if (!allocation->guarded.end) {
		install(SIGSEGV, on_segv, &programs_segv);
		install(SIGTRAP, on_trap, &programs_trap);
	}
	allocation->guards =
		allocation->guards ?:
				     checked(calloc(page_of(allocation, allocation->end - 1) + 1, 1));
	raise_guards(allocation, footprint->written, NO_ACCESS);
	raise_guards(allocation, footprint->read, NO_WRITE);
}

void guard_update(struct allocation *allocation)
{
	if (!is_guardable(allocation))
		return;
	drop_guards(allocation);
	FOR_EACH_IN(track, allocation->tracks) {
		FOR_EACH_IN(footprint, track->footprints) {
			if (!clock_knows(host_clock(), footprint->actor.moment))
				guard_add(allocation, footprint);
		}
	}
}

void guard_release(struct allocation *allocation)
{
	drop_guards(allocation);
	free(allocation->guards);
}
