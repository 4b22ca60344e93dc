// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "values.h"

#include "allocation.h"
#include "byte_set.h"

static struct byte_set unwritten;

void values_set(uint64_t address, uint64_t size, bool written)
{
	byte_set_put(&unwritten, address, address + size, !written);
}

void values_write(const struct box *box)
{
	byte_set_put_box(&unwritten, box, 0, BYTE_SET_LIMIT, false);
}

uint64_t values_find_unwritten(const struct box *box)
{
	return byte_set_find_in_box(&unwritten, box, 0, BYTE_SET_LIMIT);
}

/* They are listed before any is marked, since a copy may overlap its source. */
static LIST(struct span) holes;

static void list_holes(uint64_t to, uint64_t to_size, uint64_t from, uint64_t from_size)
{
	uint64_t end = from + from_size;

	for (uint64_t start = from, stop;
	     (start = byte_set_find(&unwritten, start, end, true)) < end; start = stop) {
		stop = to_size == from_size ? byte_set_find(&unwritten, start, end, false) : end;
		APPEND(holes) = to_size == from_size ?
					(struct span){ to + (start - from), to + (stop - from) } :
					(struct span){ to, to + to_size };
	}
}

static uint64_t element(const struct operand *operand, uint64_t plane, uint64_t row,
			uint64_t column)
{
	return operand->address + plane * operand->stride[0] + row * operand->stride[1] +
	       column * operand->stride[2];
}

void values_copy(const struct operand *to, const struct operand *from)
{
	const struct box target = box_of(to), source = box_of(from);
	bool by_rows = to->size == from->size && to->stride[2] == (int64_t)to->size &&
		       from->stride[2] == to->stride[2];
	uint64_t step = by_rows ? to->shape[2] : 1;

	holes.count = 0;
	for (uint64_t plane = 0,
		      planes = values_find_unwritten(&source) == NOWHERE ? 0 : to->shape[0];
	     plane < planes; plane++) {
		for (uint64_t row = 0; row < to->shape[1]; row++) {
			for (uint64_t column = 0; column < to->shape[2]; column += step)
				list_holes(element(to, plane, row, column), step * to->size,
					   element(from, plane, row, column), step * from->size);
		}
	}
	values_write(&target);
	FOR_EACH_IN(hole, holes)
		byte_set_put(&unwritten, hole->start, hole->end, true);
}

uint8_t values_load(uint64_t address, uint64_t size)
{
	uint64_t end = address + size;
	uint8_t bytes = 0;

	for (uint64_t at = address; (at = byte_set_find(&unwritten, at, end, true)) < end; at++)
		bytes |= 1 << (at - address);
	return bytes;
}

void values_store(uint64_t address, uint64_t size, uint8_t unwritten_bytes)
{
	values_set(address, size, true);
	for (uint64_t i = 0; i < size && unwritten_bytes >> i; i++) {
		if (unwritten_bytes >> i & 1)
			values_set(address + i, 1, false);
	}
}
