// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The start and the end of the calls that the program itself makes, for the tools that watch. */
#include "libruntime/profiler/profiler.h"
#include "libruntime/sanitizer/sanitizer.h"

atomic_uint call_watchers;
thread_local const char *program_call;

uint64_t aclextBeginCall(const char *name)
{
	if (!atomic_load_explicit(&call_watchers, memory_order_relaxed) || program_call || !name)
		return 0;
	program_call = name;
	SANITIZE(call, name);
	return monotonic_ns();
}

void aclextEndCall(uint64_t token)
{
	if (!token || !program_call)
		return;
	profile_call(program_call, token);
	program_call = nullptr;
}
