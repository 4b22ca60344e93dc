/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Running a user's program under a tool. */
#ifndef CHILD_H
#define CHILD_H

/* As env(1) has them, so that they differ from the program's usual ones. */
#define EXIT_TOOL_FAILED 125
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

/* Prints the message, with the tool's name, and exits with EXIT_TOOL_FAILED. */
[[noreturn, gnu::format(printf, 1, 2)]] void tool_fail(const char *format, ...);

/*
 * Returns the status as a shell gives it. A signal that would end the tool ends the program
 * instead. If the program cannot be started, this says so and returns that status negated.
 */
int child_run(char *const *arguments);

#endif
