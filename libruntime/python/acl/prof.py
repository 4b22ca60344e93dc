# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The profiler. Each call is the aclprof call of that name."""

import ctypes
import os
from collections.abc import Callable, Sequence

from ._library import bind, giving, number, status

_init = status("aclprofInit")
_create_config = number("aclprofCreateConfig")
_set_message = status("aclprofSetStampTraceMessage")

finalize: Callable[[], int] = status("aclprofFinalize")
destroy_config: Callable[[int], int] = status("aclprofDestroyConfig")
start: Callable[[int], int] = status("aclprofStart")
stop: Callable[[int], int] = status("aclprofStop")
create_stamp: Callable[[], int] = number("aclprofCreateStamp")
destroy_stamp: Callable[[int], None] = bind("aclprofDestroyStamp", None)
mark: Callable[[int], int] = status("aclprofMark")
push: Callable[[int], int] = status("aclprofPush")
pop: Callable[[], int] = status("aclprofPop")
range_start: Callable[[int], tuple[int, int]] = giving("aclprofRangeStart", 1, ctypes.c_uint32)
range_stop: Callable[[int], int] = status("aclprofRangeStop")


def init(result_path: str) -> int:
    return _init(result_path, len(os.fsencode(result_path)))


def create_config(
    device_list: Sequence[int], aicore_metrics: int, aicore_events: int, data_type_config: int
) -> int:
    devices = (ctypes.c_uint32 * len(device_list))(*device_list)
    return _create_config(devices, len(devices), aicore_metrics, aicore_events, data_type_config)


def set_stamp_trace_message(stamp: int, msg: str, msg_len: int) -> int:
    encoded = msg[:msg_len].encode()
    return _set_message(stamp, encoded, len(encoded))
