# SPDX-License-Identifier: GPL-2.0 OR MIT
"""What npu-smi takes on a crowded machine, and what the profiler costs."""

import os
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import acl
import aclnn
import networks
import om
import timing

DEVICES, PROCESSES = 8, 64
PAIRS = 41
ALL_TOPICS = 0x1087
HOLDER = """
import acl, sys
for device in sys.argv[1:]:
    assert not acl.rt.set_device(int(device)) and not acl.rt.malloc(4096, 0)[1]
print(flush=True)
sys.stdin.read()
"""


def time_npu_smi(folder: Path, devices_each: int) -> None:
    environment = os.environ | {
        "VDAVINCI_DEVICES": str(DEVICES),
        "VDAVINCI_STATS_DIR": str(folder / "stats"),
    }
    command = [aclnn.TOOLKIT / "../../driver/tools/npu-smi", "info"]
    with ExitStack() as owner:
        for number in range(PROCESSES):
            devices = [str((number + i) % DEVICES) for i in range(devices_each)]
            holder = owner.enter_context(
                subprocess.Popen(
                    [sys.executable, "-c", HOLDER, *devices],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=environment,
                )
            )
            assert holder.stdout and holder.stdout.readline()
        run = partial(subprocess.check_output, command, env=environment, text=True)
        assert run().count("| python") == PROCESSES * devices_each
        seconds = timing.time_runs(run, 1)
    print(
        f"npu-smi info, {PROCESSES} processes on {devices_each} of {DEVICES} devices each: {seconds * 1e3:.1f} ms"
    )
    timing.verdict("10 ms over that", 0.01 / seconds, 1)


def time_profiler(folder: Path) -> None:
    feed = networks.feed_for("ResNet-50", 1)
    om.convert(networks.NETWORKS["ResNet-50"](folder), folder, networks.shape_option(feed))
    config, ratios = acl.prof.create_config([0], 0, 0, ALL_TOPICS), []
    assert not acl.prof.init(str(folder))
    with om.Model(folder / "model.om") as model:
        model(*feed.values())
        run = partial(acl.mdl.execute, model.id, model.inputs, model.outputs)
        for _ in range(PAIRS):
            plain = timing.time_runs(run, 0.15)
            assert not acl.prof.start(config)
            ratios.append(plain / timing.time_runs(run, 0.15))
            assert not acl.prof.stop(config)
    assert not acl.prof.finalize()
    timing.verdict(
        "ResNet-50's speed under the profiler, over without", statistics.median(ratios), 0.971
    )


def main() -> None:
    with tempfile.TemporaryDirectory(dir="/dev/shm") as temporary:
        for devices_each in (1, DEVICES):
            time_npu_smi(Path(temporary), devices_each)
    aclnn.open_device()
    with tempfile.TemporaryDirectory() as temporary:
        time_profiler(Path(temporary))
    sys.exit(bool(timing.missed))


if __name__ == "__main__":
    main()
