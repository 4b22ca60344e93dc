/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A second process with a device of its own, in step with the test. */
#ifndef SELFTESTS_CHILDREN_H
#define SELFTESTS_CHILDREN_H

#include "samples.h"

struct child {
	pid_t pid;
	int to_parent;
	int from_parent;
	uint64_t word; /* that it sent when it was ready */
};

static inline void report_ready(const struct child *child, uint64_t word)
{
	char go_on;

	if (write(child->to_parent, &word, sizeof(word)) < 0 ||
	    read(child->from_parent, &go_on, 1) < 0)
		_exit(1);
}

/* Before this process has touched AscendCL. Returns when the child has called report_ready(). */
static inline struct child start_child(TEST_STATE,
				       void (*body)(TEST_STATE, const struct child *child))
{
	int up[2], down[2];
	struct child child;

	ASSERT_EQ(0, pipe(up) || pipe(down));
	child = (struct child){ fork_child(), up[1], down[0] };
	if (!child.pid) {
		close(down[1]);
		open_device(_metadata);
		body(_metadata, &child);
		_exit(0);
	}
	close(up[1]);
	child.from_parent = down[1];
	ASSERT_EQ(sizeof(child.word), read(up[0], &child.word, sizeof(child.word)));
	return child;
}

static inline int let_finish(const struct child *child)
{
	close(child->from_parent);
	return wait_status(child->pid);
}

#endif
