# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Whole networks against ONNX Runtime, and the example as a newcomer runs it."""

import subprocess
import sys
from pathlib import Path

import pytest

import networks
import om
from aclnn import TOOLKIT
from reference import check, error_of, expected

pytestmark = pytest.mark.large
EXAMPLE = Path(__file__).parents[2] / "examples/resnet50"
HALF_BOUND = 5e-3


@pytest.mark.parametrize("name", networks.NETWORKS)
def test_a_network_matches(name, tmp_path):
    path, feed = networks.NETWORKS[name](tmp_path), networks.feed_for(name, 2)
    wanted = expected(path, feed)
    for mode, bound in (
        ("must_keep_origin_dtype", 1e-4),
        ("allow_fp32_to_fp16", HALF_BOUND),
        ("force_fp16", HALF_BOUND),
    ):
        actual = om.run(
            path,
            tmp_path,
            list(feed.values()),
            networks.shape_option(feed),
            f"--precision_mode={mode}",
        )
        assert error_of(actual, wanted) < bound


def test_resnet50_in_int8(tmp_path):
    """A sum that lies at a rounding's edge may go either way, and that spreads through 50 layers."""
    feed = networks.feed_for("ResNet-50", 1)
    operations = check(
        networks.resnet50_int8(tmp_path), feed, tmp_path, networks.shape_option(feed), bound=0.05
    )
    assert [operation["weights"] for operation in operations if operation["kernel"] == "Dense"] == [
        "ACL_INT8"
    ] * 54


def test_the_first_day(tmp_path, monkeypatch):
    files = networks.downloads()
    monkeypatch.chdir(tmp_path)
    Path("resnet50.onnx").symlink_to(files / "resnet50.onnx")
    Path("labels.txt").write_text((files / "labels.txt").read_text().replace("\n", "\r\n\r\n"))
    om.atc(
        "--model=resnet50.onnx", "--framework=5", "--output=resnet50_ascend", "--soc_version=Ascend910",
        "--input_shape=input:1,3,224,224", "--input_format=NCHW", "--precision_mode=allow_fp32_to_fp16",
    )  # fmt: skip
    for program in (
        [TOOLKIT.parents[2] / "examples/resnet50/classify"],
        [sys.executable, EXAMPLE / "classify.py"],
    ):
        lines = subprocess.check_output(
            [*program, "resnet50_ascend.om", "labels.txt", files / "cat.png"], text=True
        ).splitlines()
        assert len(lines) == 5
        assert all(" cat" in line for line in lines[:3])
