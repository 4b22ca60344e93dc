// SPDX-License-Identifier: GPL-2.0 OR MIT
/* From a kernel's address to its source line. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "image.h"
#include "libruntime/common/dwarf_unit.h"

/* An instruction that the compiler merged from several lines has none; its neighbour does. */
#define LOOK_BACK 16

static bool find_in_unit(Dwarf_Die *unit, uint64_t pc, char *text, size_t size)
{
	for (uint64_t back = 0; back < LOOK_BACK; back++) {
		Dwarf_Line *row = dwarf_getsrc_die(unit, pc - back * sizeof(uint32_t));
		const char *file = row ? dwarf_linesrc(row, nullptr, nullptr) : nullptr;
		int line;

		if (file && !dwarf_lineno(row, &line) && line) {
			snprintf(text, size, "%s:%d", file, line);
			return true;
		}
	}
	return false;
}

static bool find_line(const struct image *image, uint64_t pc, char *text, size_t size)
{
	/* libelf may write to what it reads, and other threads are reading the image. */
	char *copy = malloc(image->size);
	Elf *elf = copy ? elf_memory(memcpy(copy, image->bytes, image->size), image->size) :
			  nullptr;
	Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, nullptr) : nullptr;
	Dwarf_Die unit;
	bool found = find_dwarf_unit(dwarf, pc, &unit) && find_in_unit(&unit, pc, text, size);

	dwarf_end(dwarf);
	elf_end(elf);
	free(copy);
	return found;
}

bool image_place(const struct image *image, uint64_t pc, uint64_t return_address, char *text,
		 size_t size)
{
	return find_line(image, pc, text, size) ||
	       find_line(image, return_address - sizeof(uint32_t), text, size);
}
