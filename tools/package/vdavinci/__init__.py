# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The wheel's commands. The toolkit lies in this package's folder."""

import os
import signal
import sys
from pathlib import Path

TOOLKIT = Path(__file__).parent / "Ascend/ascend-toolkit"


def run_tool() -> None:
    """Becomes the toolkit's program of the name that this one was called by."""
    program = TOOLKIT / "latest/bin" / Path(sys.argv[0]).name
    # Python ignores these, and the program would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, [str(program), *sys.argv[1:]])


def print_activation() -> None:
    print(TOOLKIT / "set_env.sh")
