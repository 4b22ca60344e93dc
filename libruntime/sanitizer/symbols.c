// SPDX-License-Identifier: GPL-2.0 OR MIT
/* From an address of the program to its functions and lines. */
#include "symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <unistd.h>

#include "internal.h"
#include "libruntime/common/dwarf_unit.h"
#include "libruntime/common/json_text.h"

struct place {
	const char *file;
	int line;
};

/* Only what a file holds itself: the standard search may ask a server. */
static int no_debug_files(Dwfl_Module *, void **, const char *, Dwarf_Addr, const char *,
			  const char *, GElf_Word, char **)
{
	return -1;
}

static Dwfl_Module *module_at(uintptr_t pc)
{
	static const Dwfl_Callbacks callbacks = { dwfl_linux_proc_find_elf, no_debug_files };
	static Dwfl *session;

	session = session ?: checked(dwfl_begin(&callbacks));
	if (!dwfl_addrmodule(session, pc)) {
		dwfl_report_begin(session);
		dwfl_linux_proc_report(session, getpid());
		dwfl_report_end(session, nullptr, nullptr);
	}
	return dwfl_addrmodule(session, pc);
}

static void add_frame(json_t *frames, const char *function, struct place place, const char *module)
{
	json_array_append_new(frames,
			      json_pack("{so* so* so* so*}", "function", json_text(function),
					"file", json_text(place.file), "line",
					place.file ? json_integer(place.line) : nullptr, "module",
					json_text(place.file ? nullptr : module)));
}

static struct place place_of_code(Dwarf_Die *unit, Dwarf_Addr address)
{
	Dwarf_Line *row = dwarf_getsrc_die(unit, address);
	struct place place = {};

	if (row && !dwarf_lineno(row, &place.line))
		place.file = dwarf_linesrc(row, nullptr, nullptr);
	return place;
}

static struct place place_of_call(Dwarf_Die *unit, Dwarf_Die *inlined)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, line;
	Dwarf_Files *files;

	if (dwarf_getsrcfiles(unit, &files, nullptr) ||
	    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) ||
	    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line))
		return (struct place){};
	return (struct place){ dwarf_filesrc(files, file, nullptr, nullptr), (int)line };
}

/* Returns the place in the function that is not inlined. */
static struct place add_inlined_frames(json_t *frames, Dwarf_Die *unit, Dwarf_Addr address)
{
	struct place place = place_of_code(unit, address);
	Dwarf_Die *lexical = nullptr, *scopes = nullptr;
	/* The first search leaves an inlined function for its definition, and not its caller. */
	int count = dwarf_getscopes(unit, address, &lexical) > 0 ?
			    dwarf_getscopes_die(lexical, &scopes) :
			    0;

	for (int i = 0; i < count; i++) {
		if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
			continue;
		add_frame(frames, dwarf_diename(&scopes[i]), place, nullptr);
		place = place_of_call(unit, &scopes[i]);
	}
	free(scopes);
	free(lexical);
	return place;
}

void add_native_frames(json_t *frames, uintptr_t pc)
{
	Dwfl_Module *module = module_at(pc);
	Dwarf_Addr bias = 0;
	Dwarf *dwarf = dwfl_module_getdwarf(module, &bias);
	struct place place = {};
	Dwarf_Die unit;

	if (find_dwarf_unit(dwarf, pc - bias, &unit))
		place = add_inlined_frames(frames, &unit, pc - bias);
	add_frame(frames, dwfl_module_addrname(module, pc), place,
		  dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr,
				   nullptr));
}
