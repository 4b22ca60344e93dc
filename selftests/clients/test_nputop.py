# SPDX-License-Identifier: GPL-2.0 OR MIT
"""nputop, unchanged, in a terminal: through DCMI, and through npu-smi alone."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

import psutil
import pytest

BUSY = """
import acl
acl.rt.set_device(0)
size = 100 << 20
memory = acl.rt.malloc(size - 32, 0)[0]
print(flush=True)
while True:
    acl.rt.memset_async(memory, size, 0, size - 32, 0)
"""


@pytest.fixture
def busy_pid(tmp_path, monkeypatch):
    monkeypatch.setenv("VDAVINCI_STATS_DIR", str(tmp_path / "stats"))
    with subprocess.Popen([sys.executable, "-c", BUSY], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process.pid
        process.kill()


@pytest.mark.parametrize("through_dcmi", [True, False])
def test_it_shows_a_busy_process(through_dcmi, busy_pid):
    hidden = () if through_dcmi else ("ASCEND_DRIVER_HOME", "LD_LIBRARY_PATH")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    terminal, inside = pty.openpty()
    fcntl.ioctl(inside, termios.TIOCSWINSZ, struct.pack("4H", 50, 160, 0, 0))
    with subprocess.Popen(
        [Path(sys.executable).with_name("nputop")],
        stdin=inside,
        stdout=inside,
        stderr=inside,
        env=environment | {"TERM": "xterm", "LANG": "C.UTF-8"},
    ) as nputop:
        wanted, screen, give_up = ("910B3", str(busy_pid), "0.10GiB"), b"", time.monotonic() + 30
        while not all(part.encode() in screen for part in wanted) and time.monotonic() < give_up:
            if select.select([terminal], [], [], 1)[0]:
                screen += os.read(terminal, 1 << 16)
        # It reads the devices in a child.
        family = [psutil.Process(nputop.pid), *psutil.Process(nputop.pid).children()]
        uses_dcmi = any(
            "libdcmi" in mapping.path
            for process in family
            if process.name() != "npu-smi"
            for mapping in process.memory_maps()
        )
        nputop.kill()
    assert all(part.encode() in screen for part in wanted), screen.decode(errors="replace")
    assert uses_dcmi == through_dcmi
