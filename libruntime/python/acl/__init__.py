# SPDX-License-Identifier: GPL-2.0 OR MIT
"""pyACL: AscendCL for Python. A call returns its results and then its status, which is 0 for success."""

import ctypes

from . import mdl, prof, rt, util
from ._library import bind, giving, number, recent_messages, text

__all__ = ["mdl", "prof", "rt", "util"]

_init = bind("aclInit")
_finalize = bind("aclFinalize")
_soc_name = text("aclrtGetSocName")
_version = giving("aclrtGetVersion", 0, ctypes.c_int32, 3)
_type_size = number("aclDataTypeSize")
_create_buffer = number("aclCreateDataBuffer")
_destroy_buffer = bind("aclDestroyDataBuffer")
_update_buffer = bind("aclUpdateDataBuffer")
_buffer_address = number("aclGetDataBufferAddr")
_buffer_size = number("aclGetDataBufferSizeV2")


def init(config_path: str | None = None) -> int:
    return _init(config_path or None)


def finalize() -> int:
    return _finalize()


def get_recent_err_msg() -> str:
    return recent_messages()


def get_soc_name() -> str:
    return _soc_name()


def get_version() -> tuple[int, int, int, int]:
    major, minor, patch, code = _version()
    return major, minor, patch, code


def data_type_size(data_type: int) -> int:
    return _type_size(data_type)


def create_data_buffer(data: int, size: int) -> int:
    return _create_buffer(data, size)


def destroy_data_buffer(data_buffer: int) -> int:
    return _destroy_buffer(data_buffer)


def update_data_buffer(data_buffer: int, data: int, size: int) -> int:
    return _update_buffer(data_buffer, data, size)


def get_data_buffer_addr(data_buffer: int) -> int:
    return _buffer_address(data_buffer)


def get_data_buffer_size_v2(data_buffer: int) -> int:
    return _buffer_size(data_buffer)


get_data_buffer_size = get_data_buffer_size_v2
