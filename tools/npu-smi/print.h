/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The text of each query. Scripts parse it, so it follows a card's. */
#ifndef PRINT_H
#define PRINT_H

#include "fields.h"

struct question {
	enum topic topic;
	bool names_chip;
};

typedef void printer(const struct cards *cards, struct question question);

printer print_table, print_list, print_mapping, print_fields, print_topology;

/* @letters choose the columns; false if one is unknown. */
bool watch_columns_are_valid(const char *letters);
void print_watch_heading(const char *letters);
void print_watch_lines(const struct cards *cards, const char *letters);

#endif
