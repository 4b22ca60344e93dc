# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Devices, contexts, streams, events and memory. Each call is the aclrt call of that name."""

import ctypes
import itertools
from collections.abc import Callable
from typing import Any

from ._library import bind, giving

Result = tuple[int, int]

get_device_count: Callable[[], Result] = giving("aclrtGetDeviceCount", 0, ctypes.c_uint32)
get_device: Callable[[], Result] = giving("aclrtGetDevice", 0, ctypes.c_int32)
get_run_mode: Callable[[], Result] = giving("aclrtGetRunMode", 0, ctypes.c_int32)
set_device: Callable[[int], int] = bind("aclrtSetDevice")
reset_device: Callable[[int], int] = bind("aclrtResetDevice")
reset_device_force: Callable[[int], int] = bind("aclrtResetDeviceForce")
synchronize_device: Callable[[], int] = bind("aclrtSynchronizeDevice")
device_can_access_peer: Callable[[int, int], Result] = giving(
    "aclrtDeviceCanAccessPeer", 0, ctypes.c_int32
)
device_enable_peer_access: Callable[[int, int], int] = bind("aclrtDeviceEnablePeerAccess")
device_disable_peer_access: Callable[[int], int] = bind("aclrtDeviceDisablePeerAccess")

create_context: Callable[[int], Result] = giving("aclrtCreateContext", 0)
get_context: Callable[[], Result] = giving("aclrtGetCurrentContext", 0)
set_context: Callable[[int], int] = bind("aclrtSetCurrentContext")
destroy_context: Callable[[int], int] = bind("aclrtDestroyContext")

create_stream: Callable[[], Result] = giving("aclrtCreateStream", 0)
create_stream_with_config: Callable[[int, int], Result] = giving("aclrtCreateStreamWithConfig", 0)
destroy_stream: Callable[[int], int] = bind("aclrtDestroyStream")
destroy_stream_force: Callable[[int], int] = bind("aclrtDestroyStreamForce")
synchronize_stream: Callable[[int], int] = bind("aclrtSynchronizeStream")
synchronize_stream_with_timeout: Callable[[int, int], int] = bind(
    "aclrtSynchronizeStreamWithTimeout"
)
stream_query: Callable[[int], Result] = giving("aclrtStreamQuery", 1, ctypes.c_int32)
stream_wait_event: Callable[[int, int], int] = bind("aclrtStreamWaitEvent")

create_event: Callable[[], Result] = giving("aclrtCreateEvent", 0)
create_event_with_flag: Callable[[int], Result] = giving("aclrtCreateEventWithFlag", 0)
destroy_event: Callable[[int], int] = bind("aclrtDestroyEvent")
record_event: Callable[[int, int], int] = bind("aclrtRecordEvent")
reset_event: Callable[[int, int], int] = bind("aclrtResetEvent")
synchronize_event: Callable[[int], int] = bind("aclrtSynchronizeEvent")
query_event_status: Callable[[int], Result] = giving("aclrtQueryEventStatus", 1, ctypes.c_int32)
event_elapsed_time: Callable[[int, int], tuple[float, int]] = giving(
    "aclrtEventElapsedTime", 0, ctypes.c_float
)

malloc: Callable[[int, int], Result] = giving("aclrtMalloc", 0)
malloc_cached: Callable[[int, int], Result] = giving("aclrtMallocCached", 0)
malloc_host: Callable[[int], Result] = giving("aclrtMallocHost", 0)
free: Callable[[int], int] = bind("aclrtFree")
free_host: Callable[[int], int] = bind("aclrtFreeHost")
get_mem_info: Callable[[int], tuple[int, int, int]] = giving("aclrtGetMemInfo", 1, count=2)
memcpy: Callable[[int, int, int, int, int], int] = bind("aclrtMemcpy")
memcpy_async: Callable[[int, int, int, int, int, int], int] = bind("aclrtMemcpyAsync")
memcpy2d: Callable[[int, int, int, int, int, int, int], int] = bind("aclrtMemcpy2d")
memset: Callable[[int, int, int, int], int] = bind("aclrtMemset")
memset_async: Callable[[int, int, int, int, int], int] = bind("aclrtMemsetAsync")

subscribe_report: Callable[[int, int], int] = bind("aclrtSubscribeReport")
unsubscribe_report: Callable[[int, int], int] = bind("aclrtUnSubscribeReport")
process_report: Callable[[int], int] = bind("aclrtProcessReport")

_launch_callback = bind("aclrtLaunchCallback")
_pending: dict[int, tuple[Callable[[Any], object], Any]] = {}
_keys = itertools.count(1)


def _run_callback(key: int) -> None:
    function, arguments = _pending.pop(key)
    function(arguments)


_callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(_run_callback)


def launch_callback(
    fn: Callable[[Any], object], user_data_list: Any, block_type: int, stream: int
) -> int:
    key = next(_keys)
    _pending[key] = (fn, user_data_list)
    code = _launch_callback(_callback, key, block_type, stream)
    if code:
        _pending.pop(key, None)
    return code
