// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "site.h"

#include <ctype.h>
#include <dlfcn.h>
#include <link.h>
#include <search.h>
#include <unwind.h>

#include "internal.h"
#include "libruntime/common/json_text.h"
#include "symbols.h"

static pthread_mutex_t sites_lock = PTHREAD_MUTEX_INITIALIZER; /* guards the two trees */
static void *sites, *texts;

/* Of the program's current call; NULL until it is needed, for a call that seldom does. */
static thread_local const struct site *current_site;

static int compare_texts(const void *left, const void *right)
{
	return strcmp(left, right);
}

static int compare_sites(const void *left, const void *right)
{
	return memcmp(left, right, sizeof(struct site));
}

static const void *intern(void **tree, const void *key, size_t size,
			  int (*compare)(const void *, const void *))
{
	void **found;

	GUARD(&sites_lock);
	found = (void **)checked(tsearch(key, tree, compare));
	if (*found == key)
		*found = memcpy(checked(malloc(size)), key, size);
	return *found;
}

const char *intern_text(const char *text)
{
	return intern(&texts, text, strlen(text) + 1, compare_texts);
}

struct walk {
	struct site site;
	size_t count;
	uintptr_t fault_pc; /* the frames before it are the signal handler's */
};

static const struct link_map *module_of(const void *code)
{
	struct dl_find_object found;

	return code && !_dl_find_object((void *)code, &found) ? found.dlfo_link_map : nullptr;
}

static bool is_named(const struct link_map *module, const char *const *names)
{
	const char *name = basename(module->l_name);

	while (*names && strncmp(name, *names, strlen(*names)) != 0)
		names++;
	return *names;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument)
{
	static const char *const ours[] = { "libascendcl.", "libnnopbase.", "libopapi.",
					    "libhccl.",	    "libvdtf.",	    "_native.abi3.",
					    nullptr };
	static const char *const glue[] = { "libffi", "_ctypes", nullptr };
	struct walk *walk = argument;
	int is_exact;
	uintptr_t pc = _Unwind_GetIPInfo(context, &is_exact);
	const struct link_map *module = module_of((void *)pc);

	if (walk->fault_pc && pc != walk->fault_pc)
		return _URC_NO_REASON;
	walk->fault_pc = 0;
	if (!module || is_named(module, ours))
		return _URC_NO_REASON;
	/* From here on, the script's own frames say more. */
	if (walk->site.script->file &&
	    (is_named(module, glue) || module == module_of(python_code())))
		return _URC_END_OF_STACK;
	walk->site.native[walk->count++] = pc - !is_exact;
	return walk->count < SITE_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static const struct site *finish(struct walk *walk)
{
	_Unwind_Backtrace(add_frame, walk);
	return intern(&sites, &walk->site, sizeof(walk->site), compare_sites);
}

/* Most calls are questions, or like aclCreateTensor() only for a descriptor. */
static bool may_need_site(const char *call)
{
	return !strstr(call, "Get") && (strncmp(call, "acl", 3) != 0 || !isupper(call[3]));
}

/* Here the stack is shortest, and no lock is held that Python's threads may be waiting for. */
void sanitize_call(const char *name)
{
	struct walk walk = { { name } };

	current_site = nullptr;
	if (!may_need_site(name))
		return;
	if (python_code())
		python_frames(walk.site.script);
	current_site = finish(&walk);
}

const struct site *site_of_call(void)
{
	if (!program_call || !current_site || current_site->call != program_call)
		current_site = finish(&(struct walk){ { program_call ?: current_call } });
	return current_site;
}

const struct site *site_of_fault(uintptr_t pc)
{
	struct walk walk = { .fault_pc = pc };

	if (python_code())
		python_frames(walk.site.script);
	return finish(&walk);
}

json_t *site_frames(const struct site *site)
{
	json_auto_t *native = json_array();
	json_t *frames = json_array(), *frame;
	size_t index;

	for (size_t i = 0; i < SITE_FRAMES && site->native[i]; i++)
		add_native_frames(native, site->native[i]);
	json_array_foreach(native, index, frame) {
		const char *function = json_string_value(json_object_get(frame, "function"));

		/* The insides of a script's libraries would hide its own line. */
		if (!site->script->file || json_object_get(frame, "line"))
			json_array_append(frames, frame);
		if (function && !strcmp(function, "main"))
			break;
	}
	for (size_t i = 0; i < SITE_FRAMES && site->script[i].file; i++)
		json_array_append_new(frames,
				      json_pack("{so sI}", "file", json_text(site->script[i].file),
						"line", (json_int_t)site->script[i].line));
	return frames;
}
