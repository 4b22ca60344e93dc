# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Ranks that are processes: on one host, and on two that are network namespaces."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

import aclnn
import ranks

ADDRESSES = ["10.77.0.1", "10.77.0.2"]
HOST_OF_RANK = [0, 0, 1, 1]
QUICK = {"HCCL_CONNECT_TIMEOUT": "2"}


@pytest.fixture(scope="module")
def hosts():
    """The command that enters each of two hosts, which reach each other and nothing else."""
    with ExitStack() as owner:

        def start(*words):
            process = owner.enter_context(
                subprocess.Popen(
                    [*words, "sh", "-c", "mount -t sysfs none /sys && echo && read -r _"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                )
            )
            assert process.stdout.readline()
            return process.pid, [
                "nsenter",
                "-t",
                str(process.pid),
                "-U",
                "-n",
                "-m",
                "--preserve-credentials",
            ]

        _, first = start("unshare", "-Urnm")
        pid, second = start(*first, "unshare", "-nm")
        subprocess.run(
            [*first, *f"ip link add wire type veth peer name wire netns {pid}".split()], check=True
        )
        for enter, address in zip((first, second), ADDRESSES, strict=True):
            script = (
                f"ip address add {address}/24 dev wire && ip link set wire up && ip link set lo up"
            )
            subprocess.run([*enter, "sh", "-c", script], check=True)
        yield first, second


def table(folder, places):
    servers = [
        {
            "server_id": ADDRESSES[host],
            "device": [{"rank_id": str(rank)} for rank, at in enumerate(places) if at == host],
        }
        for host in sorted(set(places))
    ]
    (folder / "table.json").write_text(json.dumps({"server_list": servers}))
    return folder / "table.json"


@pytest.fixture(params=["one host", "one host, table", "two hosts", "two hosts, table"])
def job(request, hosts, tmp_path):
    places = HOST_OF_RANK if "two" in request.param else [0] * 4
    source = table(tmp_path, places) if "table" in request.param else tmp_path / "root"

    def run(scenario, present=range(4), prefix=(), per_rank=lambda rank: {}, **variables):
        paths = f"{os.environ['PYTHONPATH']}:{Path(aclnn.__file__).parent}"
        interface = {"HCCL_SOCKET_IFNAME": "wi, "} if request.param == "two hosts" else {}
        processes = [
            subprocess.Popen(
                [
                    *hosts[places[rank]],
                    "timeout",
                    "20",
                    *prefix,
                    sys.executable,
                    ranks.__file__,
                    scenario,
                    str(rank),
                    "4",
                    source,
                ],
                env=os.environ | {"PYTHONPATH": paths} | interface | variables | per_rank(rank),
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            for rank in present
        ]
        return [process.communicate()[0] + f"status {process.wait()}" for process in processes]

    return run


def only(*names):
    return pytest.mark.parametrize("job", names, indirect=True)


def test_every_call(job):
    assert job("everything") == ["status 0"] * 4


@only("two hosts")
def test_mapped_memory_beside_ucx(job):
    assert job("spans_two_blocks") == ["status 0"] * 4


def test_a_rank_that_never_comes(job):
    for output in job("sum_once", [0, 1, 3], **QUICK):
        assert "rank 2 did not come within HCCL_CONNECT_TIMEOUT" in output


@only("one host", "two hosts")
@pytest.mark.parametrize(
    ("scenario", "words", "timeout"),
    [
        ("last_dies", "rank 3 has died", "0"),
        ("last_is_idle", "for rank 3, for HCCL_EXEC_TIMEOUT's 1 s", "1"),
        ("last_disagrees", "rank 3 has HcclAllReduce of 5 FP32", "0"),
    ],
)
def test_every_survivor_names_the_rank(job, scenario, words, timeout):
    for output in job(scenario, HCCL_EXEC_TIMEOUT=timeout)[:3]:
        assert words in output


@only("one host", "one host, table")
def test_nothing_listens_unless_it_is_asked_to(job):
    assert job("shows_listeners") == ["status 0"] * 4


@only("one host, table", "two hosts, table")
def test_a_rank_with_another_token_is_kept_out(job):
    outputs = job(
        "sum_once", per_rank=lambda rank: {"VDAVINCI_HCCL_TOKEN": "ab"[rank == 3]}, **QUICK
    )
    assert all("rank 3 did not come" in output for output in outputs[:3])


@only("two hosts", "two hosts, table")
def test_the_allow_list(job, tmp_path):
    path = tmp_path / "allowed"
    path.write_text(json.dumps({"host_ip": ADDRESSES[:1]}))
    outputs = job(
        "sum_once",
        per_rank=lambda rank: {"HCCL_WHITELIST_FILE": str(path)} if rank < 2 else {},
        **QUICK,
    )
    assert all("ranks 2 and 3 did not come" in output for output in outputs[:2]), outputs
    assert not any("status 0" in output for output in outputs)
    (tmp_path / "root").unlink(missing_ok=True)
    path.write_text(json.dumps({"host_ip": ADDRESSES}))
    assert job("sum_once", HCCL_WHITELIST_FILE=str(path)) == ["status 0"] * 4


@only("one host", "two hosts")
@pytest.mark.parametrize("options", [[], ["--shuffle=1"]])
def test_under_the_sanitizer(job, options):
    assert (
        job("everything", prefix=[aclnn.TOOLKIT / "bin/npu-sanitize", *options]) == ["status 0"] * 4
    )


@only("one host")
def test_under_the_profiler(job, tmp_path):
    for output in job("sum_once", prefix=[aclnn.TOOLKIT / "bin/msprof", f"--output={tmp_path}"]):
        assert "HcclAllReduce" in output
        assert output.endswith("status 0")
