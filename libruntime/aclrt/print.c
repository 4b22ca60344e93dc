// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The host's half of a kernel's printf(). A kernel can log anything, so each item is checked. */
#include "print.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libruntime/device/print_record.h"

static void print_number(const struct print_item *item)
{
	bool real = strchr("fFeEgGaA", item->conversion);
	char format[16] = "%", *end = format + 1;
	double value;

	for (size_t i = 0; PRINT_FLAGS[i]; i++) {
		if (item->flags >> i & 1)
			*end++ = PRINT_FLAGS[i];
	}
	snprintf(end, format + sizeof(format) - end, "*.*%s%c", real ? "" : "l", item->conversion);

	memcpy(&value, &item->value, sizeof(value));
	if (real)
		printf(format, item->width, item->precision, value);
	else
		printf(format, item->width, item->precision, item->value);
}

static bool print_record(const char *record, size_t size)
{
	struct print_item item;

	for (const char *end = record + size; record < end;) {
		if ((size_t)(end - record) < sizeof(item))
			return false;
		memcpy(&item, record, sizeof(item));
		record += sizeof(item);

		if (item.conversion == 's' && item.value <= (size_t)(end - record)) {
			fwrite(record, 1, item.value, stdout);
			record += item.value;
		} else if (item.conversion && strchr("diuoxXfFeEgGaA", item.conversion) &&
			   abs(item.width) <= PRINT_MAX_WIDTH &&
			   item.precision <= PRINT_MAX_WIDTH) {
			print_number(&item);
		} else {
			return false;
		}
	}
	return true;
}

static void print_log(const char *log, const struct vdavinci_stream_log *taken)
{
	uint32_t size;

	flockfile(stdout);
	for (size_t offset = 0; offset < taken->size; offset += sizeof(size) + size) {
		memcpy(&size, log + offset, sizeof(size));
		if (!print_record(log + offset + sizeof(size), size))
			fputs("vdavinci: a kernel logged a record that is not printf()'s\n",
			      stderr);
	}
	fflush(stdout);
	funlockfile(stdout);
	if (taken->dropped)
		fprintf(stderr,
			"vdavinci: %llu kernel printf() calls were lost: a stream keeps %u KiB between "
			"synchronises\n",
			taken->dropped, VDAVINCI_LOG_SIZE >> 10);
}

void print_kernel_output(struct ring *ring)
{
	struct vdavinci_stream_log take = { ring->id, VDAVINCI_LOG_SIZE };
	char *log;

	if (!(ring_reports(ring) & VDAVINCI_REPORT_LOG))
		return;
	/* Without memory, the records wait for the next synchronise. */
	log = malloc(VDAVINCI_LOG_SIZE);
	take.buffer = (uintptr_t)log;
	if (log && !REQUEST(ring->connection, STREAM_LOG, &take))
		print_log(log, &take);
	free(log);
}
