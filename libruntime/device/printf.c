// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The device's half of printf(): it parses the format, and the host formats the numbers. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <vdavinci/kernel.h>

#include "print_record.h"

struct printer {
	const char *format;
	va_list args;
	size_t size;
	char record[VDAVINCI_MAX_LOG_RECORD];
};

static void flush(struct printer *printer)
{
	if (printer->size)
		VD_ISSUE(VDAVINCI_UNIT_SCALAR, VDAVINCI_SCALAR_LOG, printer->record, printer->size);
	printer->size = 0;
}

static void append(struct printer *printer, const void *bytes, size_t size)
{
	memcpy(printer->record + printer->size, bytes, size);
	printer->size += size;
}

/* Leaves room for an item and at least one byte more. */
static size_t make_room(struct printer *printer)
{
	if (sizeof(printer->record) - printer->size <= sizeof(struct print_item))
		flush(printer);
	return sizeof(printer->record) - printer->size - sizeof(struct print_item);
}

static void put_text(struct printer *printer, const char *text, size_t length)
{
	for (size_t piece; length; text += piece, length -= piece) {
		piece = vd_min(length, make_room(printer));
		append(printer, &(struct print_item){ .value = piece, .conversion = 's' },
		       sizeof(struct print_item));
		append(printer, text, piece);
	}
}

static void put_spaces(struct printer *printer, int64_t count)
{
	static const char spaces[] = "                                ";

	for (; count > 0; count -= sizeof(spaces) - 1)
		put_text(printer, spaces, vd_min(count, sizeof(spaces) - 1));
}

static void put_field(struct printer *printer, const struct print_item *item, const char *text,
		      size_t length)
{
	bool left = item->flags & 1 || item->width < 0;
	int64_t padding = __builtin_abs(item->width) - (int64_t)length;

	put_spaces(printer, left ? 0 : padding);
	put_text(printer, text, length);
	put_spaces(printer, left ? padding : 0);
}

/* The index of @c in @set, or -1. */
static int find(const char *set, char c)
{
	for (int i = 0; set[i]; i++) {
		if (set[i] == c)
			return i;
	}
	return -1;
}

static bool skip(struct printer *printer, char c)
{
	bool there = *printer->format == c;

	printer->format += there;
	return there;
}

static int16_t parse_number(struct printer *printer)
{
	int number = 0;

	if (skip(printer, '*')) {
		number = va_arg(printer->args, int);
	} else {
		for (; *printer->format >= '0' && *printer->format <= '9'; printer->format++)
			number = (int)vd_min(10 * number + *printer->format - '0', PRINT_MAX_WIDTH);
	}
	return (int16_t)(number < 0 ? -vd_min(-(int64_t)number, PRINT_MAX_WIDTH) :
				      vd_min(number, PRINT_MAX_WIDTH));
}

static uint32_t parse_integer_bits(struct printer *printer)
{
	if (skip(printer, 'h'))
		return skip(printer, 'h') ? 8 : 16;
	if (skip(printer, 'l')) {
		skip(printer, 'l');
		return 64;
	}
	return skip(printer, 'z') || skip(printer, 'j') || skip(printer, 't') ? 64 : 32;
}

static uint64_t take_integer(struct printer *printer, uint32_t bits, bool is_signed)
{
	uint64_t value = bits == 64 ? va_arg(printer->args, uint64_t) :
				      va_arg(printer->args, uint32_t);

	value <<= 64 - bits;
	return is_signed ? (uint64_t)((int64_t)value >> (64 - bits)) : value >> (64 - bits);
}

static void put_string(struct printer *printer, const struct print_item *item)
{
	const char *text = va_arg(printer->args, const char *) ?: "(null)";
	size_t length = 0;

	while ((item->precision < 0 || length < (size_t)item->precision) && text[length])
		length++;
	put_field(printer, item, text, length);
}

static bool put_conversion(struct printer *printer)
{
	struct print_item item = { .precision = -1 };
	uint32_t bits;

	for (int flag; (flag = find(PRINT_FLAGS, *printer->format)) >= 0; printer->format++)
		item.flags |= 1 << flag;
	item.width = parse_number(printer);
	if (skip(printer, '.'))
		item.precision = parse_number(printer);
	bits = parse_integer_bits(printer);
	item.conversion = *printer->format++;

	if (item.conversion == 'p') {
		item.conversion = 'x';
		item.flags |= 1 << find(PRINT_FLAGS, '#');
		bits = 64;
	}
	if (item.conversion == 's') {
		put_string(printer, &item);
	} else if (item.conversion == 'c' || item.conversion == '%') {
		char c = item.conversion == 'c' ? (char)va_arg(printer->args, int) : '%';

		put_field(printer, &item, &c, 1);
	} else {
		if (find("diuoxX", item.conversion) >= 0)
			item.value = take_integer(printer, bits, find("di", item.conversion) >= 0);
		else if (find("fFeEgGaA", item.conversion) >= 0)
			item.value = __builtin_bit_cast(uint64_t, va_arg(printer->args, double));
		else
			return false;
		make_room(printer);
		append(printer, &item, sizeof(item));
	}
	return true;
}

int printf(const char *format, ...)
{
	static const char refusal[] = "[printf: unsupported conversion]\n";
	struct printer printer;
	bool supported = true;

	printer.format = format;
	printer.size = 0;
	va_start(printer.args, format);
	while (supported && *printer.format) {
		const char *text = printer.format;

		while (*printer.format && *printer.format != '%')
			printer.format++;
		put_text(&printer, text, printer.format - text);
		if (skip(&printer, '%'))
			supported = put_conversion(&printer);
	}
	va_end(printer.args);

	if (!supported)
		put_text(&printer, refusal, sizeof(refusal) - 1);
	flush(&printer);
	return supported ? 0 : -1;
}
