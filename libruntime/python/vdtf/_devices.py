# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The devices that a model is split over, and rows in their memory."""

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

import acl
from acl._library import LIBRARIES, bind, current_context

CACHE_FULL = 200900
_TO_DEVICE, _TO_HOST = 1, 2

library = ctypes.CDLL(str(LIBRARIES / "libvdtf.so"))
_init_all = bind("HcclCommInitAll", library)
_destroy_comm = bind("HcclCommDestroy", library)
_take_from_pool = bind("aclextMemPoolMallocAsync")
_give_to_pool = bind("aclextMemPoolFreeAsync")


class CacheFullError(RuntimeError):
    """No sequence has changed. End or shorten one, and try again."""


def check(code: int) -> None:
    if code:
        kind = {CACHE_FULL: CacheFullError, 100000: ValueError}.get(code, RuntimeError)
        raise kind(f"error {code}: {acl.get_recent_err_msg()}")


@dataclass(frozen=True)
class Rank:
    context: int
    comm: int | None


class Devices(ExitStack):
    """Each has a context, which its calls make current. Closing it closes what was built on it."""

    def __init__(self, ids: Sequence[int] = (0,)) -> None:
        super().__init__()
        # A device that cannot be had undoes those before it.
        with ExitStack() as opened:
            if previous := current_context():
                opened.callback(acl.rt.set_context, previous)
            contexts = []
            for device in ids:
                context, code = acl.rt.create_context(device)
                check(code)
                opened.callback(acl.rt.destroy_context, context)
                contexts.append(context)
            comms = (ctypes.c_void_p * len(ids))()
            if len(ids) != 1:
                check(_init_all(len(ids), (ctypes.c_int32 * len(ids))(*ids), comms))
            for comm in filter(None, comms):
                opened.callback(_destroy_comm, comm)
            self._ranks = list(map(Rank, contexts, comms))
            self.enter_context(opened.pop_all())

    def __enter__(self) -> Self:
        return self

    def __iter__(self) -> Iterator[Rank]:
        for rank in self._ranks:
            check(acl.rt.set_context(rank.context))
            yield rank

    def use_first(self) -> None:
        next(iter(self))

    def synchronize(self) -> None:
        for _ in self:
            check(acl.rt.synchronize_stream(0))


def borrow(size: int) -> int:
    """Memory for the current context's stream."""
    address = ctypes.c_uint64()
    check(_take_from_pool(ctypes.byref(address), max(size, 1), None))
    return address.value


def give_back(address: int) -> None:
    check(_give_to_pool(address, None))


def download(address: int, rows: int, columns: int) -> NDArray[np.float32]:
    result = np.empty((rows, columns), np.float32)
    check(acl.rt.synchronize_stream(0))
    check(acl.rt.memcpy(result.ctypes.data, result.nbytes, address, result.nbytes, _TO_HOST))
    return result


class Hidden:
    """A row for each token, on each of the devices. Layers change it in place."""

    def __init__(self, devices: Devices, rows: ArrayLike) -> None:
        array = np.ascontiguousarray(rows, np.float32)
        if array.ndim != 2:
            raise ValueError(f"the rows have shape {array.shape}, not (tokens, hidden_size)")
        self.devices, self.shape = devices, array.shape
        self.addresses: list[int] = []
        for _ in devices:
            self.addresses.append(borrow(array.nbytes))
            size = array.nbytes
            check(
                acl.rt.memcpy_async(
                    self.addresses[-1], size, array.ctypes.data, size, _TO_DEVICE, 0
                )
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for _, address in zip(self.devices, self.addresses, strict=False):
            give_back(address)
        self.addresses = []

    def numpy(self) -> NDArray[np.float32]:
        if not self.addresses:
            raise ValueError("the rows have been given back")
        self.devices.synchronize()
        self.devices.use_first()
        return download(self.addresses[0], *self.shape)
