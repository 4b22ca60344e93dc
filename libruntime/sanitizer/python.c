// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The lines of a Python program, through the stable calls of whatever interpreter runs it. */
#include <dlfcn.h>

#include "internal.h"
#include "site.h"

/* Our own modules stand between a program and its calls. */
#define OWN_MODULES "/python/site-packages/"

#define PYTHON_CALLS(X)                                         \
	X(int, Py_IsInitialized, void)                          \
	X(void *, PyGILState_GetThisThreadState, void)          \
	X(int, PyGILState_Ensure, void)                         \
	X(void, PyGILState_Release, int)                        \
	X(void *, PyEval_GetFrame, void)                        \
	X(void *, PyFrame_GetBack, void *)                      \
	X(void *, PyFrame_GetCode, void *)                      \
	X(int, PyFrame_GetLineNumber, void *)                   \
	X(void *, PyObject_GetAttrString, void *, const char *) \
	X(void *, PyUnicode_EncodeFSDefault, void *)            \
	X(const char *, PyBytes_AsString, void *)               \
	X(void, Py_IncRef, void *)                              \
	X(void, Py_DecRef, void *)

#define DECLARE(result, name, ...) static result (*name)(__VA_ARGS__);
PYTHON_CALLS(DECLARE)

static bool has_python;

static void find_python(void)
{
	has_python = true;
#define FIND(result, name, ...)                          \
	name = (typeof(name))dlsym(RTLD_DEFAULT, #name); \
	has_python &= !!name;
	PYTHON_CALLS(FIND)
}

const void *python_code(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_python);
	return has_python ? (const void *)PyEval_GetFrame : nullptr;
}

static const char *file_of(void *frame)
{
	void *code = PyFrame_GetCode(frame), *name = PyObject_GetAttrString(code, "co_filename");
	void *bytes = name ? PyUnicode_EncodeFSDefault(name) : nullptr;
	const char *file = intern_text(bytes ? PyBytes_AsString(bytes) : "?");

	Py_DecRef(bytes);
	Py_DecRef(name);
	Py_DecRef(code);
	return file;
}

void python_frames(struct script_frame frames[static SITE_FRAMES])
{
	size_t count = 0;
	void *frame;
	int state;

	memset(frames, 0, SITE_FRAMES * sizeof(*frames));
	if (!Py_IsInitialized() || !PyGILState_GetThisThreadState())
		return;
	state = PyGILState_Ensure();
	frame = PyEval_GetFrame();
	Py_IncRef(frame);
	while (frame && count < SITE_FRAMES) {
		const char *file = file_of(frame);
		void *caller = PyFrame_GetBack(frame);

		if (!strstr(file, OWN_MODULES))
			frames[count++] =
				(struct script_frame){ file, PyFrame_GetLineNumber(frame) };
		Py_DecRef(frame);
		frame = caller;
	}
	Py_DecRef(frame);
	PyGILState_Release(state);
}
