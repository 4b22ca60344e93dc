# SPDX-License-Identifier: GPL-2.0 OR MIT
from collections.abc import Callable
from typing import Any

def bind(
    function: int, returns_int: bool, convert: Callable[[Any], int | bytes | None], /
) -> Callable[..., int]:
    """The C function at that address. It runs without the GIL.

    Its result is an int, or else a whole word. Other arguments than those that `convert` gives
    go through that first.
    """

def address(owner: Any, /) -> int:
    """Of the contiguous memory of bytes, an array or a ctypes object."""
