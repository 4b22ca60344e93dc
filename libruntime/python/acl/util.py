# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Between addresses and Python's objects. An address lasts only as long as its object does."""

import ctypes
import math
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from ._native import address

if TYPE_CHECKING:
    from numpy.typing import NDArray

_threads: dict[int, threading.Thread] = {}


def bytes_to_ptr(data: bytes) -> int:
    if not isinstance(data, bytes):
        raise TypeError(f"bytes_to_ptr takes bytes, not {type(data).__name__}")
    return address(data)


def ptr_to_bytes(ptr: int, size: int) -> bytes:
    return bytes((ctypes.c_char * size).from_address(ptr))


def numpy_to_ptr(data: "NDArray[Any]") -> int:
    if not data.flags.c_contiguous:
        raise ValueError("the array is not contiguous: use numpy_contiguous_to_ptr")
    return address(data)


def numpy_contiguous_to_ptr(data: "NDArray[Any]") -> "tuple[int, NDArray[Any]]":
    contiguous = data if data.flags.c_contiguous else data.copy()
    return numpy_to_ptr(contiguous), contiguous


def ptr_to_numpy(ptr: int, shape: Sequence[int], type_num: int) -> "NDArray[Any]":
    """A view of host memory. The type is NumPy's number for it, such as 11 for float32."""
    import numpy as np

    types = {np.dtype(code).num: np.dtype(code) for code in "?bBhHiIlLqQefdFD"}
    if type_num not in types:
        raise ValueError(f"{type_num!r} is not the number of a NumPy type")
    memory = (ctypes.c_char * (math.prod(shape) * types[type_num].itemsize)).from_address(ptr)
    return np.frombuffer(memoryview(memory), types[type_num]).reshape(shape)


def start_thread(fn: Callable[[Any], object], args_list: Any) -> tuple[int, int]:
    """The result is what acl.rt.subscribe_report takes."""
    thread = threading.Thread(target=fn, args=(args_list,), daemon=True)
    thread.start()
    identity = thread.ident or 0
    _threads[identity] = thread
    return identity, 0


def stop_thread(thread_id: int) -> int:
    """Waits for its function to return."""
    _threads.pop(thread_id).join()
    return 0
