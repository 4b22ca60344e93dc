# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Calls any operator on NumPy's arrays, by its public header. For the tests and the benchmarks."""

import ctypes
import os
import re
from collections.abc import Sequence
from contextlib import ExitStack
from ctypes import POINTER, byref, c_char_p, c_int64, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import ml_dtypes
import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.typing import DTypeLike, NDArray

TOOLKIT = Path(os.environ["ASCEND_HOME_PATH"])
FORMAT_ND = 2
ACL_INT4 = 29
ACL_TYPES: dict[np.dtype[Any], int] = {
    np.dtype(np.float32): 0,
    np.dtype(np.float16): 1,
    np.dtype(np.int8): 2,
    np.dtype(np.int32): 3,
    np.dtype(np.uint8): 4,
    np.dtype(np.int16): 6,
    np.dtype(np.int64): 9,
    np.dtype(np.uint64): 10,
    np.dtype(np.float64): 11,
    np.dtype(np.bool_): 12,
    np.dtype(np.complex64): 16,
    np.dtype(ml_dtypes.bfloat16): 27,
}
NUMBERS: dict[str, Any] = {
    "bool": ctypes.c_bool,
    "double": ctypes.c_double,
    "int": ctypes.c_int,
    "int8_t": ctypes.c_int8,
    "int32_t": ctypes.c_int32,
    "int64_t": c_int64,
}

library = ctypes.CDLL(str(TOOLKIT / "lib64/libopapi.so"))
library.aclGetRecentErrMsg.restype = c_char_p
for kind in ("Tensor", "Scalar", "IntArray", "TensorList"):
    getattr(library, f"aclCreate{kind}").restype = c_void_p


class AclError(Exception):
    def __init__(self, code: int) -> None:
        self.code = code
        super().__init__(f"{code}: {(library.aclGetRecentErrMsg() or b'').decode()}")


def check(code: int) -> None:
    if code:
        raise AclError(code)


def read_signatures() -> dict[str, list[tuple[str, str]]]:
    """Each operator's parameters, as a type and a name."""
    text = "".join(path.read_text() for path in sorted(TOOLKIT.glob("include/aclnnop/*.h")))
    return {
        name: re.findall(r"(\w+)[ *]+(\w+),", parameters)
        for name, parameters in re.findall(
            r"aclnn(\w+)GetWorkspaceSize\((.*?)uint64_t \*", text, re.DOTALL
        )
    }


SIGNATURES = read_signatures()


def open_device() -> None:
    check(library.aclInit(None))
    check(library.aclrtSetDevice(0))


def synchronise() -> None:
    check(library.aclrtSynchronizeStream(None))


def allocate(owner: ExitStack, size: int) -> int:
    address = c_void_p()
    check(library.aclrtMalloc(byref(address), c_size_t(max(size, 1)), 0))
    owner.callback(library.aclrtFree, address)
    return address.value or 0


def copy(destination: int, source: int, size: int) -> None:
    if size:
        check(
            library.aclrtMemcpy(
                c_void_p(destination), c_size_t(size), c_void_p(source), c_size_t(size), 0
            )
        )


@dataclass(frozen=True)
class Tensor:
    """A view of device memory. Its strides and offset count elements."""

    address: int
    acl_type: int
    shape: Sequence[int]
    strides: Sequence[int]
    offset: int = 0

    @classmethod
    def upload(cls, owner: ExitStack, array: NDArray[Any]) -> Self:
        """With the array's own strides, and all that lies between its elements."""
        low, high = byte_bounds(array) if array.size else (0, 0)
        address = allocate(owner, high - low)
        copy(address, low, high - low)
        strides = [stride // array.itemsize for stride in array.strides]
        offset = (array.ctypes.data - low) // array.itemsize if array.size else 0
        return cls(address, ACL_TYPES[array.dtype], array.shape, strides, offset)

    def download(self, array: NDArray[Any]) -> None:
        """Back into the array that it came from."""
        low, high = byte_bounds(array) if array.size else (0, 0)
        copy(low, self.address, high - low)

    def nibbles(self) -> Self:
        """A contiguous matrix of bytes, as one of INT4 with rows twice as long."""
        rows, columns = self.shape
        return replace(self, acl_type=ACL_INT4, shape=(rows, 2 * columns), strides=(2 * columns, 1))

    def transposed(self) -> Self:
        return replace(self, shape=self.shape[::-1], strides=self.strides[::-1])


def integers(values: Sequence[int]) -> ctypes.Array[c_int64]:
    return (c_int64 * len(values))(*values)


def create_tensor(tensor: Tensor) -> int:
    handle: int = library.aclCreateTensor(
        integers(tensor.shape),
        c_uint64(len(tensor.shape)),
        tensor.acl_type,
        integers(tensor.strides),
        c_int64(tensor.offset),
        FORMAT_ND,
        None,
        c_uint64(0),
        c_void_p(tensor.address),
    )
    return handle


def acl_type(dtype: DTypeLike) -> int:
    return ACL_TYPES[np.dtype(dtype)]


def convert(owner: ExitStack, kind: str, value: Any) -> object:
    """An argument as a parameter of that C type takes it."""
    if value is None:
        return None
    if kind in NUMBERS:
        return NUMBERS[kind](value)
    if kind == "char":
        return value.encode()
    if kind == "aclDataType":
        return acl_type(value)
    if kind == "aclTensor":
        handle = create_tensor(value)
    elif kind == "aclScalar":
        number = np.array(value)
        handle = library.aclCreateScalar(c_void_p(number.ctypes.data), acl_type(number.dtype))
    elif kind == "aclIntArray":
        handle = library.aclCreateIntArray(integers(value), c_uint64(len(value)))
    else:
        members = (c_void_p * len(value))(*map(create_tensor, value))
        handle = library.aclCreateTensorList(members, c_uint64(len(value)))
    owner.callback(getattr(library, "aclDestroy" + kind.removeprefix("acl")), c_void_p(handle))
    return c_void_p(handle)


class Call:
    """An operator with its arguments and workspace. Each run is both calls and a synchronise."""

    def __init__(self, owner: ExitStack, name: str, *values: Any) -> None:
        self.size, self.executor = c_uint64(), c_void_p()
        self.first, self.second = library[f"aclnn{name}GetWorkspaceSize"], library[f"aclnn{name}"]
        self.arguments = [
            *(
                convert(owner, kind, value)
                for (kind, _), value in zip(SIGNATURES[name], values, strict=True)
            ),
            POINTER(c_uint64)(self.size),
            POINTER(c_void_p)(self.executor),
        ]
        check(self.first(*self.arguments))
        check(library.aclDestroyAclOpExecutor(self.executor))
        self.workspace = c_void_p(allocate(owner, self.size.value) if self.size else None)

    def __call__(self) -> None:
        check(
            self.first(*self.arguments)
            or self.second(self.workspace, self.size, self.executor, None)
            or library.aclrtSynchronizeStream(None)
        )
