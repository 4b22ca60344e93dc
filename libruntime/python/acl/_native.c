// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Calls from Python to C. ctypes takes longer to make one than most of them take to run. */
#define Py_LIMITED_API 0x030b0000
#include <Python.h>

#define MAX_ARGUMENTS 12

/*
 * Numbers and pointers each fill a register or a word of the stack, whatever their C type is, and
 * the caller clears those up. So one type stands for every function that takes no float.
 */
typedef uint64_t any_function(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
			      uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

/* The arguments of bind(), which a bound function has as its self. */
enum binding { ADDRESS, RETURNS_INT, CONVERT, BINDING_SIZE };

static bool is_plain(PyObject *value)
{
	return PyLong_CheckExact(value) || value == Py_None || PyBytes_CheckExact(value);
}

static uint64_t word_of(PyObject *value)
{
	if (PyBytes_CheckExact(value))
		return (uintptr_t)PyBytes_AsString(value);
	return value == Py_None ? 0 : PyLong_AsUnsignedLongLongMask(value);
}

static PyObject *run(PyObject *binding, const uint64_t *word)
{
	any_function *function =
		(any_function *)PyLong_AsVoidPtr(PyTuple_GetItem(binding, ADDRESS));
	PyThreadState *thread = PyEval_SaveThread();
	uint64_t result = function(word[0], word[1], word[2], word[3], word[4], word[5], word[6],
				   word[7], word[8], word[9], word[10], word[11]);

	PyEval_RestoreThread(thread);
	return PyTuple_GetItem(binding, RETURNS_INT) == Py_True ?
		       PyLong_FromLong((int32_t)result) :
		       PyLong_FromUnsignedLongLong(result);
}

static PyObject *call(PyObject *binding, PyObject *const *values, Py_ssize_t count)
{
	PyObject *plain[MAX_ARGUMENTS], *result = nullptr;
	uint64_t words[MAX_ARGUMENTS] = {};
	Py_ssize_t held = 0;

	if (count > MAX_ARGUMENTS)
		return PyErr_Format(PyExc_TypeError, "no call takes %zd arguments", count);
	for (; held < count; held++) {
		plain[held] =
			is_plain(values[held]) ?
				Py_NewRef(values[held]) :
				PyObject_CallFunctionObjArgs(PyTuple_GetItem(binding, CONVERT),
							     values[held], nullptr);
		if (!plain[held])
			break;
		words[held] = word_of(plain[held]);
	}
	if (!PyErr_Occurred())
		result = run(binding, words);
	while (held--)
		Py_DecRef(plain[held]);
	return result;
}

static PyObject *bind(PyObject *, PyObject *binding)
{
	static PyMethodDef method = { "call", (PyCFunction)(void (*)(void))call, METH_FASTCALL };

	if (PyTuple_Size(binding) != BINDING_SIZE)
		return PyErr_Format(PyExc_TypeError, "bind takes %d arguments", BINDING_SIZE);
	return PyCFunction_New(&method, binding);
}

static PyObject *address(PyObject *, PyObject *owner)
{
	Py_buffer view;
	void *start;

	if (PyObject_GetBuffer(owner, &view, PyBUF_SIMPLE))
		return nullptr;
	start = view.buf;
	PyBuffer_Release(&view);
	return PyLong_FromVoidPtr(start);
}

PyMODINIT_FUNC PyInit__native(void);
PyMODINIT_FUNC PyInit__native(void)
{
	static PyMethodDef methods[] = { { "bind", bind, METH_VARARGS },
					 { "address", address, METH_O },
					 {} };
	static PyModuleDef module = { PyModuleDef_HEAD_INIT, "acl._native", .m_methods = methods };

	return PyModuleDef_Init(&module);
}
