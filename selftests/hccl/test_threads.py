# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Ranks that are threads, against NumPy; and the mistakes that a caller can make."""

import ctypes
import json
import os
from ctypes import byref, c_int32, c_uint32, c_void_p

import numpy as np
import pytest

import acl
import aclnn
import ranks
from ranks import FP32, OPS, TYPES, Rank, call, in_threads

PARA, PTR, NOT_SUPPORT, TIMEOUT, OPEN_FILE_FAILURE, REMOTE = 1, 2, 5, 9, 10, 21


def succeed(count, scenario):
    for result in in_threads(count, scenario):
        if result:
            raise result


@pytest.mark.parametrize("count", [1, 2, 3, 5, 8, 16])
def test_every_call(count):
    succeed(count, lambda own: ranks.everything(own, 12 if count < 8 else 5))


@pytest.mark.parametrize("count", [2, 7])
def test_every_type_and_operation(count):
    def scenario(own):
        for kind in range(len(TYPES)):
            for op in range(len(OPS)):
                ranks.check_reductions(own, kind + op, 9001, kind, op, op % 2)

    succeed(count, scenario)


def test_one_thread_drives_all_ranks():
    handles, inputs = (c_void_p * 3)(), np.arange(3 * 500_000, dtype=np.float32).reshape(3, -1)
    call("CommInitAll", 3, (c_int32 * 3)(2, 0, 1), handles)
    group = [Rank(i, 3, c_void_p(handles[i]), device) for i, device in enumerate((2, 0, 1))]
    addresses = []
    for own, device in zip(group, (2, 0, 1), strict=True):
        acl.rt.set_device(device)
        addresses.append(own.upload(inputs[own.rank]))
        own("AllReduce", addresses[-1], addresses[-1], inputs.shape[1], FP32, 0)
    for own, address, device in zip(group, addresses, (2, 0, 1), strict=True):
        acl.rt.set_device(device)
        with own:
            own.expect(address, inputs.sum(0))


def test_a_graph_is_replayed_between_other_calls():
    def scenario(own):
        memory, graph = own.upload(np.ones(70_000, np.float32)), c_void_p()
        aclnn.check(aclnn.library.aclmdlRICaptureBegin(c_void_p(own.stream), 2))
        own("AllReduce", memory, memory, 70_000, FP32, 0)
        own("Recv" if own.rank else "Send", memory, 9, FP32, 1 - own.rank)
        aclnn.check(aclnn.library.aclmdlRICaptureEnd(c_void_p(own.stream), byref(graph)))
        for _ in range(5):
            aclnn.check(aclnn.library.aclmdlRIExecuteAsync(graph, c_void_p(own.stream)))
            own("AllReduce", memory, memory, 70_000, FP32, 0)
        own.expect(memory, np.full(70_000, 1024, np.float32))
        aclnn.check(aclnn.library.aclmdlRIDestroy(graph))

    succeed(2, scenario)


def test_several_streams_share_a_communicator():
    def scenario(own):
        other, count = own.new_stream(), 1_000_000
        source, target = (own.upload(np.full(count, own.rank + 1, np.float32)) for _ in range(2))
        own("Send", source, count, FP32, 1 - own.rank, stream=other)
        own("Recv", target, count, FP32, 1 - own.rank)
        own.expect(target, np.full(count, 2 - own.rank, np.float32))
        for _ in range(3):
            own("AllReduce", source, source, count, FP32, 0, stream=other)
            own("AllReduce", target, target, count, FP32, 2)
        own.expect(target, np.full(count, 2, np.float32))
        acl.rt.synchronize_stream(other)
        own.expect(source, np.full(count, 12, np.float32))

    succeed(2, scenario)


@pytest.mark.parametrize(
    ("odd", "words"),
    [
        (("AllReduce", 100_000, FP32, 0), "HcclAllReduce of 100000 FP32 by SUM"),
        (("AllReduce", 4, 2, 0), "HcclAllReduce of 4 INT32 by SUM"),
        (("AllReduce", 4, FP32, 2), "HcclAllReduce of 4 FP32 by MAX"),
        (("AllGather", 4, FP32), "HcclAllGather of 4 FP32"),
    ],
)
def test_each_rank_names_the_one_that_disagrees(odd, words):
    def scenario(own):
        memory, error = own.upload(np.ones(100_000, np.float32)), ctypes.c_int()
        name, *rest = odd if own.rank == 1 else ("AllReduce", 4, FP32, 0)
        own(name, memory, memory, *rest)
        expected = f"rank 1 has {words}, and ranks 0 and 2 HcclAllReduce of 4 FP32 by SUM"
        with pytest.raises(aclnn.AclError, match=expected):
            own.wait()
        call("GetCommAsyncError", own.comm, byref(error))
        assert error.value in (PARA, REMOTE)
        with pytest.raises(aclnn.AclError, match=expected):
            own("Barrier")

    succeed(3, scenario)


def test_both_ends_of_a_transfer_hear_of_a_wrong_count():
    def scenario(own):
        own(
            "Recv" if own.rank else "Send",
            own.upload(np.ones(8, np.float32)),
            4 + own.rank,
            FP32,
            1 - own.rank,
        )
        own.wait()

    for error in in_threads(2, scenario):
        assert "rank 1 has a send or receive of 5 FP32, and rank 0 a send or receive of 4" in str(
            error
        )


def test_ranks_that_both_send_first_time_out(monkeypatch):
    def scenario(own):
        own("Send", own.upload(np.ones(1, np.float32)), 1, FP32, 1 - own.rank)
        own.wait()

    monkeypatch.setenv("HCCL_EXEC_TIMEOUT", "1")
    assert all("has waited in a send for rank" in str(error) for error in in_threads(2, scenario))


def test_an_abort_ends_the_communicator():
    def scenario(own):
        if own.rank:
            own("Recv", own.upload(np.ones(1, np.float32)), 1, FP32, 0)
            aclnn.library.aclrtStreamAbort(c_void_p(own.stream))
            own.wait()
        ranks.sum_once(own)

    assert all("a stream of rank 1 was aborted" in str(error) for error in in_threads(2, scenario))


def refused(code, words, name, *values):
    with pytest.raises(aclnn.AclError, match=words) as error:
        call(name, *values)
    assert error.value.code == code


def test_wrong_arguments():
    with Rank(0, 1, ranks.root_info()) as own:
        memory, tail, comm = own.upload(np.ones(4, np.float32)), (own.comm, own.stream), c_void_p()
        refused(PTR, "sendBuf is NULL", "AllReduce", 0, memory, 4, FP32, 0, *tail)
        refused(PTR, "recvBuf", "AllReduce", memory, bytes(16), 4, FP32, 0, *tail)
        refused(PTR, "sendBuf", "AllReduce", memory, memory, 4000, FP32, 0, *tail)
        refused(PARA, "too many", "AllReduce", memory, memory, 1 << 62, FP32, 0, *tail)
        refused(PARA, "aligned", "AllReduce", memory + 1, memory, 1, FP32, 0, *tail)
        refused(PARA, "dataType is 12", "AllReduce", memory, memory, 4, 12, 0, *tail)
        refused(PARA, "op is 4", "AllReduce", memory, memory, 4, FP32, 4, *tail)
        refused(PARA, "root is 1", "Broadcast", memory, 4, FP32, 1, *tail)
        refused(PARA, "wait for itself", "Send", memory, 4, FP32, 0, *tail)
        refused(PARA, "not a live communicator", "Barrier", 12345, own.stream)
        refused(NOT_SUPPORT, "not supported", "CommResume", own.comm)
        refused(PARA, "1 to 16 ranks", "CommInitRootInfo", 17, ranks.root_info(), 0, byref(comm))
        refused(PARA, "rank is 2", "CommInitRootInfo", 2, ranks.root_info(), 2, byref(comm))
        refused(PARA, "not root info", "CommInitRootInfo", 1, bytes(4108), 0, byref(comm))
        refused(
            PARA,
            "HcclCommConfigInit",
            "CommInitRootInfoConfig",
            1,
            ranks.root_info(),
            0,
            bytes(320),
            byref(comm),
        )
        refused(PARA, r"devices\[1\]", "CommInitAll", 2, (c_int32 * 2)(), (c_void_p * 2)())
        acl.rt.set_device(1)
        refused(PARA, "device 1 is current", "Barrier", own.comm, 0)
        acl.rt.set_device(0)
        ranks.sum_once(own)


def test_queries():
    comm, number, name = c_void_p(), c_uint32(9), ctypes.create_string_buffer(128)
    acl.rt.set_device(0)
    call("CommInitRootInfoConfig", 1, ranks.root_info(), 0, ranks.config(b"tensor"), byref(comm))
    call("GetCommName", comm, name)
    assert name.value == b"tensor"
    for query, expected in (("GetRankSize", 1), ("GetRankId", 0), ("GetCommAsyncError", 0)):
        call(query, comm, byref(number))
        assert number.value == expected
    call("CommDestroy", comm)
    refused(PARA, "not a live", "CommDestroy", comm)


def test_a_forked_child_cannot_destroy_a_communicator():
    with Rank(0, 1, ranks.root_info()) as own:
        if not (child := os.fork()):
            os._exit(ranks.library.HcclCommDestroy(own.comm))
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == PARA
        ranks.sum_once(own)


TABLE = json.dumps(
    {
        "status": "completed",
        "server_count": "1",
        "server_list": [{"server_id": "node", "device": [{"rank_id": "0"}, {"rank_id": "1"}]}],
    },
    indent=1,
)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"1",', '"1"', "line 4: "),
        ("completed", "initializing", "line 2: status"),
        ('count": "1"', 'count": "2"', "line 3: server_count"),
        ('id": "1"', 'id": "0"', "line 12: an earlier device"),
        ('id": "1"', 'id": "2"', "line 12: .* gap"),
        ('id": "0"', 'id": "-1"', "line 9: rank_id is not"),
        ('"rank_id": "1"', '"rank": "1"', "line 11: a device has no rank_id"),
        ('"device"', '"devices"', "line 6: this server has no list"),
        (TABLE, "", "line 1: "),
    ],
)
def test_a_malformed_table_names_its_line(tmp_path, old, new, words):
    (tmp_path / "table.json").write_text(TABLE.replace(old, new))
    refused(
        PARA, words, "CommInitClusterInfo", bytes(tmp_path / "table.json"), 0, byref(c_void_p())
    )


def test_a_table_as_it_is_saved(tmp_path, monkeypatch):
    path, comm = tmp_path / "table.json", byref(c_void_p())
    acl.rt.set_device(0)
    refused(OPEN_FILE_FAILURE, "No such file", "CommInitClusterInfo", bytes(path), 0, comm)
    path.write_text(
        "\ufeff" + TABLE.replace("\n", "\r\n").replace('"0"', "0").replace("comp", "Comp")
    )
    monkeypatch.setenv("HCCL_CONNECT_TIMEOUT", "soon")
    refused(PARA, "HCCL_CONNECT_TIMEOUT is", "CommInitClusterInfo", bytes(path), 0, comm)
    monkeypatch.setenv("HCCL_CONNECT_TIMEOUT", "1")
    refused(TIMEOUT, "rank 1 did not come", "CommInitClusterInfo", bytes(path), 0, comm)
