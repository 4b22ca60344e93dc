# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Whole networks against ONNX Runtime, which has all cores and all its optimisations."""

import re
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import onnxruntime

import acl
import aclnn
import networks
import om
import timing

BATCHES = (1, 8)
SECONDS = 0.25
HALF = "--precision_mode=allow_fp32_to_fp16"
FUSIONS = (
    "ConvBNReLU",
    "MatMulBiasActivation",
    "LayerNorm",
    "FusedLayerNormMatMul",
    "GELU",
    "Attention",
    "ElementwiseChain",
)


def time_variants(
    path: Path, feed: networks.Feed, folder: Path, variants: Sequence[Sequence[str]]
) -> list[float]:
    """The peer's seconds, and then ours with each list of options."""
    runs: list[timing.Run] = [partial(onnxruntime.InferenceSession(path).run, None, feed)]
    with ExitStack() as owner:
        for options in variants:
            om.convert(path, folder, networks.shape_option(feed), *options)
            model = owner.enter_context(om.Model(folder / "model.om"))
            model(*feed.values())
            runs.append(partial(acl.mdl.execute, model.id, model.inputs, model.outputs))
        return timing.compare(runs, SECONDS)


def switched_off(folder: Path, *names: str) -> str:
    path = folder / f"{names[0]}.cfg"
    path.write_text("".join(f"{name}=false\n" for name in names))
    return f"--fusion_switch_file={path}"


def measure(name: str, path: Path, batch: int, folder: Path) -> None:
    feed, what = networks.feed_for(name, batch), f"{name}, batch {batch}"
    variants = [[], [HALF], [switched_off(folder, *FUSIONS)], [switched_off(folder, "MemoryReuse")]]
    peer, ours, half, unfused, unshared = time_variants(path, feed, folder, variants)
    said = om.convert(path, folder, networks.shape_option(feed))
    used, least, apart = map(float, re.findall(r"([\d.]+) MB", said[said.index("memory:") :])[:3])
    print(
        f"{what}: {ours * 1e3:.2f} ms, and the peer {peer * 1e3:.2f}. Fusion gains {unfused / ours:.2f}x; "
        f"memory reuse gains {unshared / ours:.2f}x, and takes {used:.1f} MB for {apart:.1f}"
    )
    timing.verdict(what, peer / ours, 1.2 if name == "ResNet-50" else 1)
    timing.verdict(f"{what}, allow_fp32_to_fp16 over fp32", ours / half, 1)
    timing.verdict(f"{what}, the live ranges over the activations' memory", least / used, 0.833)


def main() -> None:
    aclnn.open_device()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name, make in networks.NETWORKS.items():
            for batch in BATCHES:
                measure(name, make(folder), batch, folder)
        path = networks.resnet50_int8(folder)
        for batch in BATCHES:
            peer, ours = time_variants(path, networks.feed_for("ResNet-50", batch), folder, [[]])
            print(
                f"ResNet-50 in int8, batch {batch}: {ours * 1e3:.2f} ms, and the peer {peer * 1e3:.2f}"
            )
            timing.verdict(f"ResNet-50 in int8, batch {batch}", peer / ours, 1.1)
    sys.exit(bool(timing.missed))


if __name__ == "__main__":
    main()
