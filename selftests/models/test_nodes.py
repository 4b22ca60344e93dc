# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The node tests that come with the onnx package: each is right, or is refused at conversion."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
from onnx import numpy_helper
from onnx.backend.test.loader import load_model_tests

import om

LEAST_PASSING = 1579
# Where each type has inputs that fix a shape or an option. They may become constants.
FIXING_INPUTS = {
    "AffineGrid": [1], "BlackmanWindow": [0], "CenterCropPad": [1], "ConstantOfShape": [0], "CumProd": [1], "CumSum": [1],
    "Dropout": [1, 2], "Expand": [1], "HammingWindow": [0], "HannWindow": [0], "OneHot": [1], "Pad": [1, 3], "Range": [0, 1, 2],
    "Reshape": [1], "Resize": [1, 2, 3], "Slice": [1, 2, 3, 4], "Split": [1], "Squeeze": [1], "Tile": [1], "TopK": [1],
    "Unpack": [1], "Unsqueeze": [1], "Upsample": [1],
}  # fmt: skip


def as_array(value):
    return (
        numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else np.asarray(value)
    )


def fixing_names(graph):
    """Back from each such input, but not through the nodes that read only a shape."""
    names = set()
    for node in reversed(graph.node):
        positions = (
            [1] if node.op_type.startswith("Reduce") else FIXING_INPUTS.get(node.op_type, [])
        )
        names.update(name for position, name in enumerate(node.input) if position in positions)
        if names & set(node.output) and node.op_type not in ("Shape", "Size"):
            names.update(node.input[:1] if node.op_type == "CastLike" else node.input)
    return names


def with_constants(case):
    """The case's model, and the inputs that are left."""
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    fixing, inputs = fixing_names(model.graph), []
    for declared, value in zip(model.graph.input, case.data_sets[0][0], strict=False):
        if declared.name in fixing and declared.type.HasField("tensor_type"):
            model.graph.initializer.append(numpy_helper.from_array(as_array(value), declared.name))
        else:
            inputs.append(value)
    return model, inputs


def convert(case, folder):
    """Its inputs, or None if atc refuses the case."""
    model, inputs = with_constants(case)
    folder.mkdir()
    try:
        om.convert(model, folder)
    except om.ConversionError as error:
        (folder / "refusal").write_text(str(error))
        assert not list(folder.glob("*.om*"))
        return None
    return [as_array(value) for value in inputs]


def compare(case, actual, expected):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if expected.dtype.kind in "iub":
        np.testing.assert_array_equal(actual, expected)
        return
    # The reference rounds a narrow type after each step, and the device once.
    narrow = {"float16": 2**-10, "bfloat16": 2**-7}.get(expected.dtype.name, 0)
    np.testing.assert_allclose(
        actual.astype(np.float64),
        expected.astype(np.float64),
        max(case.rtol, 2 * narrow),
        case.atol,
    )


@pytest.mark.large
def test_each_is_right_or_refused(tmp_path):
    with warnings.catch_warnings(action="ignore"):
        cases = load_model_tests(kind="node")
    passed, wrong = 0, {}
    with ThreadPoolExecutor() as pool:
        converted = pool.map(lambda case: convert(case, tmp_path / case.name), cases)
        for case, inputs in zip(cases, converted, strict=True):
            if inputs is None:
                continue
            try:
                with om.Model(tmp_path / case.name / "model.om") as model:
                    for actual, expected in zip(model(*inputs), case.data_sets[0][1], strict=True):
                        compare(case, actual, as_array(expected))
                passed += 1
            except (AssertionError, RuntimeError) as error:
                wrong[case.name] = " ".join(str(error).split())[:300]
    print(f"# {passed} of {len(cases)} node tests pass, and {len(wrong)} are wrong")
    assert not wrong, "\n".join(f"{name}: {why}" for name, why in wrong.items())
    assert passed >= LEAST_PASSING
