# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Runs the learning path in one shell, as a reader does, and checks the output that each page shows."""

import os
import re
import subprocess
from pathlib import Path

import pytest

TOP = Path(__file__).parents[2]
PAGES = sorted(TOP.glob("Documentation/tutorial/[0-9]*.md"))
STEP = re.compile(r"^```sh\n(.*?)^```\n```text\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """In a folder that looks like the checkout, but has a build/ of its own."""
    folder = tmp_path_factory.mktemp("tutorial")
    (folder / "build").mkdir()
    for name in "build/Ascend", "examples", "tools", "uapi":
        (folder / name).symlink_to(TOP / name)
    environment = {name: value for name, value in os.environ.items() if name != "VDAVINCI_BACKEND"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}

    with subprocess.Popen(["bash", "-e"], cwd=folder, env=environment, text=True, **pipes) as shell:

        def run_commands(commands):
            print(f"{{\n{commands}\n}} </dev/null; echo END", file=shell.stdin, flush=True)
            output = ""
            while (line := shell.stdout.readline()) != "END\n":
                assert line, f"the shell has ended:\n{output}"
                output += line
            return output

        run_commands("source build/Ascend/ascend-toolkit/set_env.sh")
        yield run_commands


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_page(page, run):
    steps = STEP.findall(page.read_text())
    assert len(steps) == page.read_text().count("```sh") > 0
    for commands, shown in steps:
        output = run(commands)
        for line in shown.splitlines():
            pattern = ".*".join(map(re.escape, line.split("…")))
            assert re.search(f"^{pattern}$", output, re.MULTILINE), f"no {line!r} in:\n{output}"


def test_each_link_leads_somewhere():
    for page in [TOP / "README.md", *TOP.glob("Documentation/**/*.md")]:
        for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page}: {path}"
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
            names = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
            assert not anchor or anchor in names, f"{page}: {path}#{anchor}"


def test_troubleshooting_has_each_code_that_is_returned():
    headers = "".join(path.read_text() for path in TOP.glob("libruntime/include/**/*.h"))
    sources = "".join(path.read_text() for path in TOP.glob("libruntime/**/*.c"))
    codes = dict(re.findall(r"\b(\w+_ERR\w+)[ =]+(\d{6})\b", headers))
    page = (TOP / "Documentation/troubleshooting.md").read_text()
    returned = {codes[name] for name in re.findall(r"\b\w+_ERR\w+", sources) if name in codes}
    assert len(returned) > 50
    assert not returned - set(re.findall(r"\d{6}", page))
