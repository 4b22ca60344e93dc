# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The command's statuses, options and reports, on Python programs."""

import json
import os
import subprocess
from pathlib import Path

import pytest

import aclnn

FINDING, FAILURE = 66, 125
HARNESS = f"{os.environ['PYTHONPATH']}:{Path(aclnn.__file__).parent}"
RACE = """
acl.rt.memset_async(memory, 8, 1, 8, first)
acl.rt.memset_async(memory, 8, 2, 8, second)
acl.rt.synchronize_device()
"""


def lines(finding):
    return [access["frames"][-1]["line"] for access in finding["accesses"]]


def test_the_status_is_the_programs_own_without_a_finding(sanitize):
    assert sanitize("sys.exit(3)").returncode == 3
    assert sanitize("").returncode == 0
    assert sanitize("os.abort()").returncode == 134


@pytest.mark.parametrize("end", ["", "sys.exit(3)", "os._exit(0)", "os.kill(os.getpid(), 9)"])
def test_a_finding_outlasts_any_end(sanitize, end):
    done = sanitize(RACE + end)
    assert done.returncode == FINDING
    assert [lines(finding) for finding in done.findings] == [[3, 2]]


def test_a_report_has_all_its_parts(sanitize):
    done = sanitize(RACE)
    (finding,) = done.findings
    later, earlier = finding["accesses"]
    assert (finding["kind"], later["call"], later["bytes"]) == ("race", "aclrtMemsetAsync", 8)
    assert (finding["memory"]["size"], finding["memory"]["frames"][0]["line"]) == (4096, 1)
    assert f"aclrtRecordEvent() on stream {earlier['stream']}" in finding["fix"]
    assert f"aclrtStreamWaitEvent() on stream {later['stream']}" in finding["fix"]
    for part in ("program.py:2", "program.py:3", "from aclrtMalloc", finding["fix"]):
        assert part in done.stderr


@pytest.mark.parametrize("compiler", ["gcc", "clang-22"])
def test_a_library_of_either_compiler_has_lines_where_it_inlines(sanitize, tmp_path, compiler):
    source, library = tmp_path / "clear.c", tmp_path / "clear.so"
    source.write_text("""int aclrtMemsetAsync(void *, long, int, long, void *);
        static int on(void *memory, void *stream) {
            return aclrtMemsetAsync(memory, 8, 0, 8, stream);
        }
        int clear(void *memory, void *first, void *second) {
            int failed = on(memory, first);
            return on(memory, second) + failed;
        }""")
    runtime = Path(os.environ["ASCEND_HOME_PATH"]).resolve() / "lib64/libascendcl.so"
    flags = ["-g", "-O2", "-shared", "-fPIC"]
    subprocess.run([compiler, *flags, "-o", library, source, runtime], check=True)
    (finding,) = sanitize(f"""
        ctypes.CDLL({str(library)!r}).clear(*map(ctypes.c_void_p, (memory, first, second)))
        acl.rt.synchronize_device()
    """).findings
    for access, line in zip(finding["accesses"], (7, 6), strict=True):
        assert access["frames"][:2] == [
            {"function": "on", "file": str(source), "line": 3},
            {"function": "clear", "file": str(source), "line": line},
        ]


def test_repeats_are_folded(sanitize):
    (finding,) = sanitize(f"for _ in range(50): {'; '.join(RACE.strip().splitlines())}").findings
    assert finding["count"] == 50


def test_numpy_reads_pinned_memory_early(sanitize):
    done = sanitize("""
        import numpy as np
        pinned = acl.rt.malloc_host(4096)[0]
        array = np.ctypeslib.as_array((ctypes.c_uint8 * 4096).from_address(pinned))
        acl.rt.memset_async(memory, 100, 1, 100, first)
        acl.rt.memcpy_async(pinned, 100, memory, 100, 2, first)
        assert array[100:].sum() == 0
        array.sum()
    """)
    assert [(finding["kind"], lines(finding)) for finding in done.findings] == [
        ("host-race", [8, 6])
    ]


def test_the_variable_does_the_same(sanitize, tmp_path):
    log = tmp_path / "log"
    done = sanitize(RACE, tool=False, VDAVINCI_SANITIZE="1", VDAVINCI_SANITIZE_LOG=str(log))
    assert done.returncode == FINDING
    kinds = [json.loads(line)["kind"] for line in log.read_text().splitlines()]
    assert kinds == ["race", "leak", "leak"]
    assert sanitize(RACE, tool=False, VDAVINCI_SANITIZE="0").returncode == 0
    assert sanitize(RACE, tool=False, VDAVINCI_SANITIZE="yes please").returncode == FAILURE


def test_descriptors_are_only_counted(sanitize):
    done = sanitize("acl.create_data_buffer(memory, 8); acl.mdl.create_dataset()")
    assert done.returncode == 0
    assert "2 descriptors were not destroyed" in done.stderr


def test_a_seed_picks_an_order(sanitize):
    script = """
        host, results = acl.rt.malloc_host(8)[0], []
        for _ in range(24):
            acl.rt.memset_async(memory, 8, 1, 8, first)
            acl.rt.memset_async(memory, 8, 2, 8, second)
            acl.rt.synchronize_device()
            acl.rt.memcpy(host, 1, memory, 1, 2)
            results.append(ctypes.string_at(host, 1)[0])
        print(*results)
    """
    one, again, other = (sanitize(script, f"--shuffle={seed}").stdout for seed in (1, 1, 2))
    assert one == again != other
    assert set(one.split()) == {"1", "2"}
    assert set(sanitize(script).stdout.split()) == {"2"}


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("race:program.py:3\n", 0),
        ("\ufeff# known\r\n\r\n  RACE : aclrtMemset*  # for now\r\n", 0),
        ("*:*/program.py", 0),
        ("race:program.py:9\nleak:*\n", FINDING),
        ("", FINDING),
        ("race:x\nrace program.py\n", FAILURE),
        ("raze:*", FAILURE),
    ],
)
def test_suppressions(sanitize, tmp_path, text, status):
    (tmp_path / "known").write_bytes(text.encode())
    done = sanitize(RACE, f"--suppressions={tmp_path}/known")
    assert done.returncode == status
    assert ("1 suppressed" in done.stderr) == (status == 0)
    assert (f"line {text.strip().count(chr(10)) + 1}:" in done.stderr) == (status == FAILURE)


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--shuffle=x", "takes a number"),
        ("--nothing", "not an option"),
        ("--json=/nowhere/x", "cannot write"),
        ("--suppressions=/nowhere", "/nowhere"),
    ],
)
def test_a_failure_of_the_tool_is_no_finding(sanitize, option, cause):
    done = sanitize(RACE, option)
    assert done.returncode == FAILURE
    assert cause in done.stderr


def test_no_access_is_lost_in_a_task_of_many(sanitize):
    """The last of 200,000 gathered rows is the one that nothing wrote."""
    done = sanitize(
        """
        import aclnn, numpy as np
        from contextlib import ExitStack
        owner, rows = ExitStack(), 200_000
        acl.rt.memset(memory, 16, 0, 16)
        table = aclnn.Tensor(memory, 0, (2, 4), (4, 1))
        index = aclnn.Tensor.upload(owner, np.arange(1, rows + 1) // rows)
        result = np.zeros((rows, 4), np.float32)
        out = aclnn.Tensor.upload(owner, result)
        aclnn.Call(owner, "IndexSelect", table, 0, index, out)()
        out.download(result)
    """,
        PYTHONPATH=HARNESS,
    )
    (finding,) = done.findings
    assert (finding["kind"], finding["memory"]["offset"]) == ("uninitialized", 16 * 199_999)


def test_names_stay_text(sanitize):
    done = sanitize(RACE, name='a"\x1b[31m.py')
    assert "\x1b" not in done.stderr
    assert done.findings[0]["accesses"][0]["frames"][0]["file"].endswith('a"\x1b[31m.py')
