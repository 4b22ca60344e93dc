# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Builds the toolkit for a wheel. pyproject.toml names this as a hook of hatchling."""

import platform
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# auditwheel takes these two libraries for granted, and a slim machine does not have the first.
LINKING = ["GLIB_LIBS=-l:libglib-2.0.a -lpcre2-8 -lm", "LDFLAGS=-s -static-libgcc"]


class ToolkitHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        folder = Path(self.root, "build/wheel")
        subprocess.run(
            ["make", "all", "ASCEND=build/wheel/Ascend", *LINKING], cwd=self.root, check=True
        )

        # A wheel holds no links.
        shutil.rmtree(folder / "files", ignore_errors=True)
        shutil.copytree(folder / "Ascend", folder / "files/vdavinci/Ascend")
        modules = "vdavinci/Ascend/ascend-toolkit/latest/python/site-packages"
        (folder / "files/vdavinci.pth").write_text(modules + "\n")

        build_data["force_include"][str(folder / "files")] = "/"
        build_data["pure_python"] = False
        build_data["tag"] = f"cp311-abi3-linux_{platform.machine()}"
