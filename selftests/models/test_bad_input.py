# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Each mistake gets a message with its cause and its cure, and leaves no output."""

import contextlib
import resource

import numpy as np
import onnx
import pytest
from onnx import helper

import om
from builder import Builder
from reference import settings
from test_passes import random_graph


def refused(model, folder, options, *texts):
    (folder / "model.om").write_text("an earlier result")
    with pytest.raises(om.ConversionError) as error:
        om.convert(model, folder, *options)
    for text in ("Solution: ", *texts):
        assert text in str(error.value)
    assert [path.read_text() for path in folder.glob("model.om*")] == ["an earlier result"]


def relu(shape=(1, 3)):
    net = Builder()
    return net.model(net.Relu(net.input("data", shape)))


@pytest.mark.parametrize(
    ("option", "texts"),
    [
        ("--input_shape=input:1,3", ['"input"', "data [1, 3]"]),
        ("--input_shape=data:1,3,4", ["3 sizes"]),
        ("--input_shape=data:1~8,3", ["1~8"]),
        ("--input_shape=data:-1,3", ["dynamic dimension", "--dynamic_batch_size"]),
        ("--input_shape=data:99999999,99999999", ["oversized"]),
        ("--dynamic_batch_size=1,2", ["no dimension is dynamic"]),
        ("--input_fp16_nodes=x", ["data [1, 3]"]),
        ("--out_nodes=Relu0:1", ["Relu0:1"]),
        ("--output_type=FP64", ["FP32, FP16"]),
        ("--insert_op_conf=aipp.cfg", ["--insert_op_conf"]),
        ("--soc_version=Ascend999", ["Ascend999", "Ascend310P3"]),
        ("--precision_mode=fast", ["force_fp16"]),
        ("--framework=0", ["Caffe", "ONNX"]),
        ("--framework=1", ["MindSpore", "ONNX"]),
        ("--framework=3", ["TensorFlow", "tf2onnx"]),
        ("--model=missing.onnx", ["missing.onnx"]),
        ("--fusion_switch_file=missing.cfg", ["missing.cfg"]),
        ("--output=/proc/none/model", ["cannot write"]),
        ("--json=/proc/none/model.json", ["/proc/none"]),
        ("stray", ['"stray"']),
    ],
)
def test_options(option, texts, tmp_path):
    refused(relu(), tmp_path, [option], *texts)


@pytest.mark.parametrize(
    ("option", "text", "texts"),
    [
        (
            "fusion_switch_file",
            "GELU=true\r\nConvBnRelu6=false",
            ["line 2", "ConvBnRelu6", "ConvBNReLU"],
        ),
        ("fusion_switch_file", "GELU=maybe", ["maybe"]),
        ("fusion_switch_file", "GELU", ["incomplete"]),
        ("fusion_switch_file", '{"Switch": ', ["line 1"]),
        ("fusion_switch_file", "G\0E\0L\0U\0", ["UTF-8"]),
        ("op_name_map", "Mine:Rellu", ["Rellu"]),
        ("op_precision_mode", "Conv=fast", ["high_precision"]),
        ("tune", "[", ["not a tuning file"]),
    ],
)
def test_files_of_settings(option, text, texts, tmp_path):
    refused(relu(), tmp_path, [settings(tmp_path, option, text)], *texts)


def test_a_dynamic_dimension_needs_an_option(tmp_path):
    refused(relu(("N", 3)), tmp_path, [], '"data"', "[-1, 3]", "--input_shape")


def test_gears_that_a_program_could_not_tell_apart(tmp_path):
    net = Builder()
    model = net.model(net.Sum(*(net.input(f"x{i}", [1, 1, 1, 1]) for i in range(33))))
    options = ["--input_shape=x32:-1,1,1,1", "--dynamic_dims=1;2"]
    refused(model, tmp_path, options, "first 128 dimensions")


def test_unsupported_nodes_are_listed_at_once(tmp_path):
    net = Builder()
    x = net.input("x", [4])
    y = net.Frobnicate(net.Relu(net.NonZero(x)), domain="mine")
    refused(
        net.model(y, net.Mod(x, x, fmod=1), net.Relu(x, leak=1)),
        tmp_path,
        [],
        "E19010",
        "NonZero",
        "mine::Frobnicate",
        "Mod",
        "attribute leak",
    )


def test_shapes_that_do_not_fit(tmp_path):
    net = Builder()
    refused(
        net.model(net.MatMul(net.input("x", [2, 3]), np.ones((4, 5)))),
        tmp_path,
        [],
        "MatMul0",
        "[2, 3] and [4, 5]",
    )


@pytest.mark.parametrize("scale", [0.0, np.inf, np.nan])
def test_a_useless_scale(scale, tmp_path):
    net = Builder()
    refused(
        net.model(net.QuantizeLinear(net.input("x", [2]), scale), dtype=np.uint8),
        tmp_path,
        [],
        "quantisation scale",
        "QuantizeLinear0",
    )


def test_cycles(tmp_path):
    model = relu()
    model.graph.node[0].input[0] = model.graph.node[0].output[0]
    refused(model, tmp_path, [], "cycle", "Relu0")
    model = relu()
    model.graph.node[0].domain = "mine"
    model.functions.append(
        helper.make_function(
            "mine", "Relu", ["data"], ["Relu0_0"], model.graph.node, model.opset_import
        )
    )
    refused(model, tmp_path, [], "calls itself")


def test_oversized_models(tmp_path):
    path = tmp_path / "large.onnx"
    with path.open("wb") as file:
        file.truncate(3 << 30)
    refused(path, tmp_path, [], "oversized", "external data")
    model = relu()
    model.graph.initializer.append(onnx.TensorProto(name="w", data_type=1, dims=[1 << 30, 1 << 30]))
    refused(model, tmp_path, [], "oversized")
    model.graph.initializer[0].dims[:] = [1 << 30]
    refused(model, tmp_path, [], "does not have the 1073741824 numbers")
    model = relu()
    nested = model.graph.SerializeToString()
    for _ in range(5000):
        for tag in (0x32, 0x2A, 0x0A):
            size = len(nested)
            nested = bytes([tag, size & 127 | 128, size >> 7 & 127 | 128, size >> 14]) + nested
    size = len(nested)
    model.ClearField("graph")
    path.write_bytes(
        model.SerializeToString()
        + bytes([0x3A, size & 127 | 128, size >> 7 & 127 | 128, size >> 14])
        + nested
    )
    refused(path, tmp_path, [], "nested more than 32")


@pytest.mark.parametrize(
    ("location", "cause"),
    [
        ("../secret", "leaves"),
        ("{}/secret", "leaves"),
        ("link", "leaves"),
        ("short", "truncated"),
        ("none", "cannot open"),
    ],
)
def test_external_data(location, cause, tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    (tmp_path / "secret").write_bytes(bytes(12))
    (folder / "link").symlink_to(tmp_path / "secret")
    (folder / "short").write_bytes(bytes(11))
    model = relu()
    weights = model.graph.initializer.add(name="w", data_type=1, dims=[3], data_location=1)
    weights.external_data.add(key="location", value=location.format(tmp_path))
    refused(model, folder, [], cause)


def test_a_full_disk_leaves_the_earlier_file(tmp_path):
    net = Builder()
    path = tmp_path / "source.onnx"
    onnx.save(net.model(net.Add(net.input("x", [1]), np.ones(300000))), path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, limits[1]))
    try:
        refused(path, tmp_path, [], "cannot write")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_damaged_models_convert_or_are_refused(rng, tmp_path, rounds):
    """Anything else, a crash for one, raises another error."""
    path = tmp_path / "damaged.onnx"
    for _ in rounds:
        model = random_graph(rng)[0]
        whole = model.SerializeToString()
        path.write_bytes(whole[: rng.integers(len(whole) - 10)])
        refused(path, tmp_path, [], "truncated")
        for _ in range(10):
            node = model.graph.node[rng.integers(len(model.graph.node))]
            donor = model.graph.node[rng.integers(len(model.graph.node))]
            damaged = onnx.ModelProto.FromString(whole)
            target = damaged.graph.node[list(model.graph.node).index(node)]
            if rng.integers(2):
                target.op_type = str(
                    rng.choice([schema.name for schema in onnx.defs.get_all_schemas()])
                )
            else:
                target.input[rng.integers(len(target.input))] = donor.input[-1]
            with contextlib.suppress(om.ConversionError):
                om.convert(damaged, tmp_path)
