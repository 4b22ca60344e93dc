# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The profiler. Each call is the aclprof call of that name."""

import ctypes
import os
from collections.abc import Callable, Sequence

from ._library import bind, giving, number

_init = bind("aclprofInit")
_create_config = number("aclprofCreateConfig")
_destroy_stamp = bind("aclprofDestroyStamp")
_set_message = bind("aclprofSetStampTraceMessage")

finalize: Callable[[], int] = bind("aclprofFinalize")
destroy_config: Callable[[int], int] = bind("aclprofDestroyConfig")
start: Callable[[int], int] = bind("aclprofStart")
stop: Callable[[int], int] = bind("aclprofStop")
create_stamp: Callable[[], int] = number("aclprofCreateStamp")
mark: Callable[[int], int] = bind("aclprofMark")
push: Callable[[int], int] = bind("aclprofPush")
pop: Callable[[], int] = bind("aclprofPop")
range_start: Callable[[int], tuple[int, int]] = giving("aclprofRangeStart", 1, ctypes.c_uint32)
range_stop: Callable[[int], int] = bind("aclprofRangeStop")


def init(result_path: str) -> int:
    return _init(result_path, len(os.fsencode(result_path)))


def create_config(
    device_list: Sequence[int], aicore_metrics: int, aicore_events: int, data_type_config: int
) -> int:
    devices = (ctypes.c_uint32 * len(device_list))(*device_list)
    return _create_config(devices, len(devices), aicore_metrics, aicore_events, data_type_config)


def destroy_stamp(stamp: int) -> None:
    _destroy_stamp(stamp)


def set_stamp_trace_message(stamp: int, msg: str, msg_len: int) -> int:
    encoded = msg[:msg_len].encode()
    return _set_message(stamp, encoded, len(encoded))
