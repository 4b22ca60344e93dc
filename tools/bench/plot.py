# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Draws the first table of Documentation/performance.md as performance.svg, beside it."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

PAGE = Path(__file__).parents[2] / "Documentation/performance.md"
COLOURS = {"C": "tab:blue", "Python": "tab:orange", "Command": "tab:green", "Module": "tab:purple"}
ROW = re.compile(rf"^\| (.+?) \| ({'|'.join(COLOURS)}) \| (.+?) \| ([\d.]+)", re.MULTILINE)


def main() -> None:
    rows = ROW.findall(PAGE.read_text().replace("`", ""))
    # The same file for the same table, with its text as text.
    plt.rcParams.update({"svg.hashsalt": "vdavinci", "svg.fonttype": "none", "font.size": 8})
    figure, axes = plt.subplots(figsize=(8, 0.19 * len(rows) + 0.6), layout="constrained")
    for interface, colour in COLOURS.items():
        own = {i: float(row[3]) for i, row in enumerate(rows) if row[1] == interface}
        axes.barh(
            list(own), [ratio - 1 for ratio in own.values()], left=1, color=colour, label=interface
        )
    axes.set_yticks(range(len(rows)), [f"{work}, over {peer}" for work, _, peer, _ in rows])
    axes.set(xscale="log", xlabel="Speed over the peer's", ylim=(len(rows) - 0.5, -0.5))
    axes.set_xticks([0.1, 0.25, 0.5, 1, 2, 4, 10], ["0.1", "0.25", "0.5", "1", "2", "4", "10"])
    axes.axvline(1, color="black", linewidth=0.8)
    axes.legend(loc="upper right")
    licence = PAGE.read_text().partition("\n")[0].strip("<!-> ")
    metadata = {"Date": None, "Creator": None, "Rights": licence}
    figure.savefig(PAGE.with_suffix(".svg"), metadata=metadata)


if __name__ == "__main__":
    main()
