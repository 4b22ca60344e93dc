/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef DWARF_UNIT_H
#define DWARF_UNIT_H

#include <elfutils/libdw.h>

/* libdw's own search goes by .debug_aranges, which clang does not write. @dwarf may be NULL. */
static inline bool find_dwarf_unit(Dwarf *dwarf, Dwarf_Addr pc, Dwarf_Die *unit)
{
	Dwarf_CU *cursor = nullptr;

	while (!dwarf_get_units(dwarf, cursor, &cursor, nullptr, nullptr, unit, nullptr)) {
		if (dwarf_haspc(unit, pc) == 1)
			return true;
	}
	return false;
}

#endif
