/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Findings: folded, perhaps suppressed, and written as text and as JSON. */
#ifndef FINDING_H
#define FINDING_H

#include "box.h"
#include "clock.h"
#include "site.h"

enum finding_kind {
	FINDING_RACE,
	FINDING_HOST_RACE,
	FINDING_BLOCK_RACE,
	FINDING_LIFETIME,
	FINDING_BOUNDS,
	FINDING_UNINITIALIZED,
	FINDING_LEAK,
	FINDING_DEADLOCK,
	FINDING_NAN,
	FINDING_KINDS
};

extern const char *const finding_names[FINDING_KINDS];

/* Who acts: the host, or a task of a stream. */
struct actor {
	const struct site *site;
	struct moment moment;
	uint32_t device, stream; /* the stream is 0 for the host */
	uint32_t program, entry; /* the program is 0 unless it is a launch */
	uint64_t label;
};

struct access {
	struct box box;
	uint32_t pc, return_offset;
	uint16_t block;
	bool writes;
};

/* One of those that a finding names. @access may be NULL. */
struct party {
	const char *verb;
	const struct actor *actor;
	const struct access *access;
};

/* An allocation, as a report describes it. */
struct birth {
	const char *kind;
	uint64_t address, size;
	const struct site *site;
};

#define MAX_PARTIES 8

struct finding {
	enum finding_kind kind;
	struct party parties[MAX_PARTIES];
	const struct birth *memory; /* may be NULL */
	uint64_t address; /* of a byte that is at issue, if there is memory */
	const char *fix;
};

static inline struct party party_of(const struct actor *actor, const struct access *access)
{
	return (struct party){ access->writes ? "write" : "read", actor, access };
}

/* Returns whether it counts: false if it is suppressed. */
[[gnu::format(printf, 2, 3)]] bool report(const struct finding *finding, const char *summary, ...);
/* Prints the totals, and returns whether anything was found. */
bool findings_finish(uint64_t descriptors);

/* report_text.c */
void print_finding(const json_t *finding);

/* suppressions.c */
void suppressions_read(const char *path);
bool is_suppressed(enum finding_kind kind, const json_t *finding);

#endif
