# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Calls the C library. Each call releases the GIL, and so does one that waits."""

import ctypes
import functools
import operator
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import _native

LIBRARIES = Path(__file__).resolve().parents[3] / "lib64"
library = ctypes.CDLL(str(LIBRARIES / "libascendcl.so"))


def _pointer(value: Any) -> int:
    return ctypes.cast(value, ctypes.c_void_p).value or 0


def _convert(name: str, value: Any) -> int | bytes:
    if hasattr(value, "__index__"):
        return operator.index(value)
    if isinstance(value, str | bytes | os.PathLike):
        return bytes(os.fsencode(value))
    try:
        return _pointer(value)
    except ctypes.ArgumentError:
        raise TypeError(f"{name} takes no {type(value).__name__}") from None


def _bind(name: str, returns_int: bool, source: ctypes.CDLL) -> Callable[..., int]:
    return _native.bind(_pointer(source[name]), returns_int, functools.partial(_convert, name))


def bind(name: str, source: ctypes.CDLL = library) -> Callable[..., int]:
    """For a function that returns a status, or another int."""
    return _bind(name, True, source)


def number(name: str, source: ctypes.CDLL = library) -> Callable[..., int]:
    """For a function that returns a size, an address or a handle."""
    return _bind(name, False, source)


def text(name: str) -> Callable[..., str]:
    function = number(name)
    return lambda *values: (ctypes.c_char_p(function(*values)).value or b"").decode(
        errors="surrogateescape"
    )


def giving(
    name: str, position: int, kind: Any = ctypes.c_uint64, count: int = 1
) -> Callable[..., Any]:
    """For a function with results at that position. They are returned, and then the status."""
    function = bind(name)

    def call(*values: Any) -> tuple[Any, ...]:
        results = [kind() for _ in range(count)]
        code = function(*values[:position], *map(ctypes.addressof, results), *values[position:])
        return *[getattr(result, "value", result) for result in results], code

    return call


_get_context = bind("aclrtGetCurrentContext")
recent_messages = text("aclGetRecentErrMsg")


def current_context() -> int:
    """0 if the thread has none, which leaves no message behind."""
    context = ctypes.c_uint64()
    if _get_context(ctypes.addressof(context)):
        recent_messages()
    return context.value
