# SPDX-License-Identifier: GPL-2.0 OR MIT
import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

NPU_SANITIZE = Path(os.environ["ASCEND_HOME_PATH"]).resolve() / "bin/npu-sanitize"
PRELUDE = """import acl, ctypes, os, sys; from acl._library import bind; \
acl.rt.set_device(0); memory = acl.rt.malloc(4096, 0)[0]; \
first, second = acl.rt.create_stream()[0], acl.rt.create_stream()[0]
"""


@pytest.fixture
def sanitize(tmp_path):
    """Runs a script, whose own lines count from 2. The result has its findings too."""

    def run(script, *options, name="program.py", tool=True, **variables):
        path, report = tmp_path / name, tmp_path / "findings.json"
        path.write_text(PRELUDE + textwrap.dedent(script).lstrip("\n"))
        prefix = [NPU_SANITIZE, "--no-leaks", f"--json={report}", *options] if tool else []
        done = subprocess.run(
            [*prefix, sys.executable, path],
            capture_output=True,
            text=True,
            check=False,
            timeout=120,
            env=os.environ | variables,
        )
        text = report.read_text() if report.exists() else ""
        done.findings = json.loads(text)["findings"] if text else []
        return done

    return run
