/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What libFuzzer calls, and what the targets share. */
#ifndef SELFTESTS_TARGET_H
#define SELFTESTS_TARGET_H

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "choices.h"
#include "selftests/common/insist.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned int seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
/* rules.mk renames these. */
int atc_main(int argc, char **argv);
uint64_t __wrap_vd_host_memory_available(void);
void __wrap__exit(int status);

#define CHILD_SECONDS 20

/* So that an input that asks for gigabytes is refused, and not served slowly. */
/* NOLINTNEXTLINE(misc-definitions-in-headers): a target is one file */
uint64_t __wrap_vd_host_memory_available(void)
{
	return 128 << 20;
}

static inline void write_file(const char *path, const void *bytes, size_t size)
{
	FILE *file = fopen(path, "we");

	INSIST(file);
	INSIST(fwrite(bytes, 1, size, file) == size && !fclose(file));
}

/* libFuzzer's counters, under names that do not clash with the compiler's own declarations. */
extern uint8_t coverage[], coverage_end[];
#define COVERAGE_SIZE ((uintptr_t)coverage_end - (uintptr_t)coverage)

static uint8_t *childs_coverage;

/* A sanitizer's report and a signal end the child without this. */
[[noreturn]] static inline void end_child(void)
{
	memcpy(childs_coverage, coverage, COVERAGE_SIZE);
	_Exit(0);
}

/* NOLINTNEXTLINE(misc-definitions-in-headers): likewise */
void __wrap__exit(int status)
{
	end_child();
}

/* For code that exits on bad input, or runs once in a process. Its coverage counts as ours. */
static inline void run_in_child(void (*run)(const void *argument), const void *argument)
{
	int status;
	pid_t child;

	childs_coverage = childs_coverage ?:
					    mmap(nullptr, COVERAGE_SIZE, PROT_READ | PROT_WRITE,
						 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	child = fork();
	INSIST(child >= 0);
	if (!child) {
		signal(SIGALRM, SIG_DFL);
		alarm(CHILD_SECONDS);
		INSIST(freopen("child.log", "w", stdout) &&
		       dup2(STDOUT_FILENO, STDERR_FILENO) >= 0);
		atexit(end_child);
		run(argument);
		end_child();
	}
	INSIST(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child);
	INSIST(!status);
	memcpy(coverage, childs_coverage, COVERAGE_SIZE);
}

static inline void run_atc(const void *arguments)
{
	char **argv = (char **)arguments;
	int argc = 0;

	while (argv[argc])
		argc++;
	atc_main(argc, argv);
}

#define ATC(...) \
	run_in_child(run_atc, (const void *)(const char *[]){ "atc", __VA_ARGS__, nullptr })
#define CONVERT(...) \
	ATC("--framework=5", "--output=converted", "--soc_version=Ascend910", __VA_ARGS__)

#endif
