# SPDX-License-Identifier: GPL-2.0 OR MIT
"""msprof's reports, on small programs whose work is known."""

import csv
import html
import json
import os
import re
import subprocess
import sys
import textwrap
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

import om
from builder import Builder

MSPROF = Path(os.environ["ASCEND_HOME_PATH"]).resolve() / "bin/msprof"
HOSTILE = '=1+1,"</script><img src=x>\x1b[31m\\'
PRELUDE = """
import ctypes, os, sys, acl, numpy as np
from acl._library import bind
acl.rt.set_device(0)
memory = acl.rt.malloc(1 << 20, 0)[0]
def fill(stream=0, size=4096):
    assert not acl.rt.memset_async(memory, size, 0, size, stream)
"""


@pytest.fixture(autouse=True, scope="module")
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


def command(script):
    return [sys.executable, "-c", PRELUDE + textwrap.dedent(script)]


def run(*words):
    harness = str(Path(om.__file__).parent)
    environment = os.environ | {"PYTHONPATH": os.environ["PYTHONPATH"] + ":" + harness}
    return subprocess.run(words, capture_output=True, text=True, check=False, env=environment)


class Profile:
    def __init__(self, folder, done):
        self.done = done
        (self.folder,) = folder.glob("PROF_*")

    def events(self, **wanted):
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        return [event for event in events if wanted.items() <= event.items()]

    def rows(self, name="op_summary.csv"):
        with (self.folder / name).open(newline="") as file:
            return {next(iter(row.values())): row for row in csv.DictReader(file)}


def profile(folder, script, *options, status=0):
    done = run(MSPROF, f"--output={folder}", *options, *command(script))
    assert done.returncode == status, done.stderr
    return Profile(folder, done)


@pytest.fixture(scope="module")
def model_profile(tmp_path_factory):
    folder, net = tmp_path_factory.mktemp("model"), Builder()
    y = net.Softmax(net.MatMul(net.input("x", [64, 128]), net.weights(128, 256)))
    net.nodes[0].name = HOSTILE
    om.convert(net.model(y), folder)
    return profile(
        folder,
        f"""
        import om
        with om.Model("{folder}/model.om") as model:
            for _ in range(3):
                model(np.ones((64, 128), np.float32))
        """,
    )


def test_a_models_nodes_have_their_names_and_their_work(model_profile):
    shown = HOSTILE.replace("\x1b", "?")
    tasks = model_profile.events(cat="task", name=shown)
    assert [task["args"]["flops"] for task in tasks] == [2 * 64 * 128 * 256] * 3
    calls = model_profile.events(cat="api", name="aclmdlExecute")
    for call, task in zip(calls, tasks, strict=True):
        assert call["ts"] < task["ts"] < task["ts"] + task["dur"] < call["ts"] + call["dur"]
    row = model_profile.rows()["'" + shown]
    assert (row["Count"], row["FLOPs"]) == ("3", str(6 * 64 * 128 * 256))
    assert float(row["Cube(%)"]) > 20
    assert model_profile.rows("api_statistic.csv")["aclmdlExecute"]["Count"] == "3"
    for heading in ("Arithmetic", "Memory", "Copies", "Gaps", "Units"):
        assert f"\n{heading} " in model_profile.done.stdout


def test_the_page_draws_itself_in_chromium(model_profile, tmp_path):
    page = model_profile.folder / "report.html"
    assert not re.search(r"(src|href)=[\"']?http", page.read_text())
    dom = run(
        "env",
        "-u",
        "LD_PRELOAD",
        "chromium",
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        f"--user-data-dir={tmp_path}",
        "--dump-dom",
        page.as_uri(),
    ).stdout
    timeline, roofline = re.findall(r"<svg.*?</svg>", dom, re.DOTALL)
    assert "<title>aclmdlLoadFromFile: " in timeline
    assert "device 0, stream" in timeline
    assert 'class="roof"' in roofline
    assert roofline.count("<circle") == 1
    assert html.escape(HOSTILE[:20], quote=False) in roofline
    assert "<img" not in dom
    assert "NaN" not in timeline + roofline


@pytest.fixture
def export(model_profile, tmp_path, monkeypatch):
    """Gives the summary, with a cache that starts out empty."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    words = MSPROF, "--export=on", f"--output={model_profile.folder}"
    return lambda *prefix: subprocess.check_output([*prefix, *words], text=True)


@pytest.mark.parametrize(
    ("changes", "age", "is_used"),
    [
        ({}, 600, True),
        ({}, 4000, False),
        ({"disturbed": "true"}, 0, True),
        ({"disturbed": "true"}, 600, False),
        ({"conditions": "another boot"}, 0, False),
        ({"gb_per_second": "0"}, 0, False),
        ({"gb_per_second": "inf"}, 0, False),
    ],
)
def test_peaks_are_kept_while_they_hold(export, tmp_path, changes, age, is_used):
    export()
    (path,) = tmp_path.glob("vdavinci/peaks/*")
    text = path.read_text()
    for key, value in ({"gflops": "123456", "disturbed": "false"} | changes).items():
        text = re.sub(f"{key}=.*", f"{key}={value}", text)
    path.write_text(text)
    os.utime(path, (time.time() - age,) * 2)
    assert ("peak of 123456.0" in export()) == is_used


def test_peaks_from_a_busy_cpu_are_marked(export):
    pinned = "taskset", "-c", str(min(os.sched_getaffinity(0)))
    with ExitStack() as owner:
        for _ in range(2):
            spinner = subprocess.Popen([*pinned, "sh", "-c", "while :; do :; done"])
            owner.callback(owner.enter_context(spinner).kill)
        assert "on a busy host" in export(*pinned)
    assert "on a busy host" in export(*pinned)


def test_a_cache_that_cannot_be_written_does_no_harm(export):
    assert "peak of" in export("env", "XDG_CACHE_HOME=/dev/null")


def test_arrows_and_memory(tmp_path):
    result = profile(
        tmp_path,
        """
        first, second, event = acl.rt.create_stream()[0], acl.rt.create_stream()[0], acl.rt.create_event()[0]
        fill(first)
        acl.rt.record_event(event, first)
        acl.rt.stream_wait_event(second, event)
        fill(second)
        acl.rt.synchronize_device()
        acl.rt.free(memory)
        """,
    )
    first, second = result.events(cat="task")
    start, end = result.events(cat="event", name="event")
    assert (start["tid"], end["tid"], start["id"]) == (first["tid"], second["tid"], end["id"])
    assert first["ts"] < start["ts"] <= end["ts"] <= second["ts"]
    starts, ends = (
        {arrow["id"] for arrow in result.events(cat="launch", ph=phase)} for phase in "sf"
    )
    assert len(starts) == 4
    assert starts == ends
    assert [event["args"]["bytes"] >> 20 for event in result.events(ph="C")] == [1, 0]
    assert "Copies      100.0% of the time, in 2. HIGH" in result.done.stdout


def test_ranges_from_inside(tmp_path):
    done = run(
        *command(f"""
        assert not acl.prof.init("{tmp_path}")
        config, stamp = acl.prof.create_config([0], 0, 0, 0x83), acl.prof.create_stamp()
        assert not acl.prof.start(config)
        acl.prof.set_stamp_trace_message(stamp, {HOSTILE!r}, 100)
        acl.prof.push(stamp)
        bind("aclprofSetStampTraceMessage")(stamp, b"cut \\xe4", 5)
        number = acl.prof.range_start(stamp)[0]
        fill()
        acl.rt.synchronize_stream(0)
        acl.prof.mark(stamp)
        acl.prof.pop()
        acl.prof.range_stop(number)
        assert not acl.prof.stop(config) and not acl.prof.finalize()
        """)
    )
    result = Profile(tmp_path, done)
    assert (done.returncode, done.stdout) == (0, "")
    assert "aclrtMemsetAsync" in done.stderr
    (outer,), (task,) = result.events(name=HOSTILE), result.events(cat="task")
    assert outer["ts"] < task["ts"] < outer["ts"] + outer["dur"]
    assert sorted(event["ph"] for event in result.events(name="cut \ufffd")) == ["b", "e", "i"]


@pytest.mark.parametrize(
    ("ending", "status"),
    [("os.abort()", 134), ("os.kill(os.getpid(), 9)", 137), ("os._exit(3)", 3)],
)
def test_a_crash_leaves_the_trace(tmp_path, ending, status):
    result = profile(
        tmp_path, f"fill(); fill(); acl.rt.synchronize_stream(0); {ending}", status=status
    )
    assert len(result.events(cat="task")) == 2


def test_children_and_application(tmp_path):
    script = tmp_path / "a script.py"
    script.write_text(PRELUDE + "fill(); acl.rt.synchronize_stream(0)")
    done = run(
        MSPROF,
        f"--output={tmp_path}",
        "--ascendcl=off",
        f"""--application=sh -c '$0 "$1"; $0 "$1"' {sys.executable} '{script}'""",
    )
    result = Profile(tmp_path, done)
    assert len({task["pid"] for task in result.events(cat="task")}) == 2
    assert not result.events(cat="api")


MANY_TASKS = """
    stream, graph = acl.rt.create_stream()[0], ctypes.c_uint64()
    bind("aclmdlRICaptureBegin")(stream, 0)
    for _ in range(1000):
        fill(stream, 8)
    bind("aclmdlRICaptureEnd")(stream, ctypes.byref(graph))
    def resident():
        return int(open("/proc/self/statm").read().split()[1]) * 4096
    before = resident()
    for _ in range({}):
        assert not bind("aclmdlRIExecuteAsync")(graph.value, stream)
    acl.rt.synchronize_stream(stream)
    print(resident() - before)
    """


def recorded_and_dropped(result):
    dropped = re.search(r"DROPPED +(\d+)", result.done.stdout)
    return int(result.rows()["aclrtMemsetAsync"]["Count"]), int(dropped[1]) if dropped else 0


@pytest.mark.large
def test_a_million_tasks_take_bounded_memory(tmp_path):
    result = profile(tmp_path, MANY_TASKS.format(1000))
    assert int(result.done.stdout.split()[0]) < 16 << 20
    assert sum(recorded_and_dropped(result)) == 1_000_000
    assert (
        run(
            "prlimit", f"--data={256 << 20}", MSPROF, "--export=on", f"--output={tmp_path}"
        ).returncode
        == 0
    )


def test_records_past_the_limit_are_counted(tmp_path):
    result = profile(tmp_path, MANY_TASKS.format(20), "--storage-limit=1")
    recorded, dropped = recorded_and_dropped(result)
    assert recorded < 20_000 <= recorded + dropped
    assert next(result.folder.glob("*.records")).stat().st_size <= 1 << 20


def test_corrupt_records_are_left_out(tmp_path):
    result = profile(tmp_path, "fill(); acl.rt.synchronize_stream(0)")
    (path,) = result.folder.glob("*.records")
    whole = path.read_bytes()
    for at in range(1 << 16, (1 << 16) + 700, 61):
        path.write_bytes(whole[:at] + b"\xfe" * 9 + whole[at + 9 : at + 300])
        assert run(MSPROF, "--export=on", f"--output={tmp_path}").returncode == 0
        assert result.events(ph="M")


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--fast", "true"], 125, "--fast"),
        (["--task-time=maybe", "true"], 125, "on or off"),
        (["--storage-limit=0", "true"], 125, "megabytes"),
        (["--output=/dev/null/x", "true"], 125, "Not a directory"),
        (
            [
                "--application='",
            ],
            125,
            "--application",
        ),
        (["--export=on"], 125, "no records"),
        ([], 125, "give one of"),
        (["no-such-program"], 127, "No such file"),
        (["false"], 1, "nothing was recorded"),
    ],
)
def test_refusals(options, status, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = run(MSPROF, *options)
    assert done.returncode == status
    assert message in done.stderr
    assert not list(tmp_path.iterdir())
