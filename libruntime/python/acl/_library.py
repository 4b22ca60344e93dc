# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Calls the C library. ctypes releases the GIL for each call, and so while one waits."""

import ctypes
import functools
import operator
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

LIBRARIES = Path(__file__).resolve().parents[3] / "lib64"
library = ctypes.CDLL(str(LIBRARIES / "libascendcl.so"))


# What ctypes passes as it is for a void pointer.
_PLAIN = {int, bytes, type(None), type(ctypes.byref(ctypes.c_int()))}


def _convert(name: str, value: Any) -> Any:
    if isinstance(value, str | os.PathLike):
        return os.fsencode(value)
    if isinstance(value, float):
        raise TypeError(f"{name} takes no float")
    return ctypes.c_uint64(operator.index(value)) if hasattr(value, "__index__") else value


def bind(
    name: str, result: Any = ctypes.c_int, source: ctypes.CDLL = library
) -> Callable[..., Any]:
    """The C function. Numbers and handles each fill a register, whatever their C type is."""
    function = source[name]
    function.restype = result

    @functools.cache
    def taking(count: int) -> Any:
        return ctypes.cast(function, ctypes.CFUNCTYPE(result, *[ctypes.c_void_p] * count))

    def call(*values: Any) -> Any:
        # Converting each argument in Python would take longer than most calls do.
        if _PLAIN.issuperset(map(type, values)):
            return taking(len(values))(*values)
        return function(*(_convert(name, value) for value in values))

    return call


def status(name: str) -> Callable[..., int]:
    return bind(name)


def number(name: str) -> Callable[..., int]:
    """For a function that returns a size, an address or a handle."""
    return bind(name, ctypes.c_uint64)


def text(name: str) -> Callable[..., str]:
    function = bind(name, ctypes.c_char_p)
    return lambda *values: (function(*values) or b"").decode(errors="surrogateescape")


def giving(
    name: str, position: int, kind: Any = ctypes.c_uint64, count: int = 1
) -> Callable[..., Any]:
    """For a function with results at that position. They are returned, and then the status."""
    function = bind(name)

    def call(*values: Any) -> tuple[Any, ...]:
        results = [kind() for _ in range(count)]
        code = function(*values[:position], *map(ctypes.byref, results), *values[position:])
        return *(getattr(result, "value", result) for result in results), code

    return call
