# SPDX-License-Identifier: GPL-2.0 OR MIT
"""What each of atc's options does."""

import json
import os
import subprocess

import numpy as np
import onnx
import pytest

import acl
import om
import version_1
from aclnn import check as succeed
from builder import Builder
from reference import check, error_of, expected, floats, kernels, settings


def small_network(rng, shape=("N", 16, 12, 12)):
    net = Builder(rng)
    y = net.Relu(
        net.Conv(net.input("x", shape), net.weights(32, 16, 3, 3, terms=144), pads=[1] * 4)
    )
    y = net.Gemm(net.Flatten(net.GlobalMaxPool(y)), net.weights(32, 10))
    return net.model(net.Softmax(y))


@pytest.fixture
def network(rng):
    return small_network(rng, (2, 16, 12, 12)), {"x": floats(rng, 2, 16, 12, 12)}


def described(folder):
    om.atc("--mode=1", f"--om={folder / 'model.om'}", f"--json={folder / 'dump.json'}")
    return json.loads((folder / "dump.json").read_text())


@pytest.mark.parametrize(
    ("option", "shape", "gears"),
    [
        ("--dynamic_batch_size=1,2, 4,8", "x:-1,16,12,12", [(n, 16, 12, 12) for n in (1, 2, 4, 8)]),
        ("--dynamic_image_size=4,4;30,20", "x:2,16,-1,-1", [(2, 16, 4, 4), (2, 16, 30, 20)]),
        ("--dynamic_dims=1,7;3,40", "x:-1,16,-1,12", [(1, 16, 7, 12), (3, 16, 40, 12)]),
    ],
)
def test_gears_share_one_copy_of_the_weights(option, shape, gears, rng, tmp_path):
    model = small_network(rng, ("N", 16, "H", "W"))
    om.convert(model, tmp_path, f"--input_shape=x:{','.join(map(str, gears[-1]))}")
    alone = described(tmp_path)["weight_size"]
    om.convert(model, tmp_path, f"--input_shape={shape}", option)
    assert described(tmp_path)["weight_size"] <= alone + 1024
    with om.Model(tmp_path / "model.om") as loaded:
        index = acl.mdl.get_input_index_by_name(loaded.description, "ascend_mbatch_shape_data")[0]
        for gear in gears:
            if "batch" in option:
                assert gear[0] in acl.mdl.get_dynamic_batch(loaded.description)[0]["batch"]
                succeed(acl.mdl.set_dynamic_batch_size(loaded.id, loaded.inputs, index, gear[0]))
            elif "image" in option:
                assert list(gear[2:]) in acl.mdl.get_dynamic_hw(loaded.description, -1)[0]["hw"]
                succeed(acl.mdl.set_dynamic_hw_size(loaded.id, loaded.inputs, index, *gear[2:]))
            else:
                count = acl.mdl.get_input_dynamic_gear_count(loaded.description, -1)[0]
                dims = acl.mdl.get_input_dynamic_dims(loaded.description, -1, count)[0][
                    gears.index(gear)
                ]
                assert dims["dims"] == list(gear)
                succeed(acl.mdl.set_input_dynamic_dims(loaded.id, loaded.inputs, index, dims))
            x = floats(rng, *gear)
            assert error_of(loaded(x), expected(model, {"x": x})) < 1e-4


def test_precision_modes(rng, tmp_path):
    net = Builder(rng)
    y = net.MatMul(
        net.MatMul(net.input("x", [4, 32]), net.weights(32, 32, terms=32)),
        net.weights(32, 32, terms=32),
    )
    model, feed = (
        net.model(net.MatMul(net.Softmax(y), net.weights(32, 8))),
        {"x": floats(rng, 4, 32)},
    )

    def halves(*options):
        return [
            operation["dtype"] == "ACL_FLOAT16"
            for operation in check(model, feed, tmp_path, *options, bound=1e-2)
        ]

    assert halves() == halves("--precision_mode=must_keep_origin_dtype") == [False] * 4
    assert halves("--precision_mode=allow_fp32_to_fp16") == [True, False, False, False]
    assert halves("--precision_mode=force_fp16") == [True, True, True, False]
    assert halves(
        "--precision_mode=force_fp16",
        settings(tmp_path, "op_precision_mode", "Softmax = HIGH_PRECISION\r\n"),
    ) == [True, False, False, False]
    assert halves(
        settings(tmp_path, "op_precision_mode", "[ByNodeName]\nMatMul0=high_performance")
    ) == [True, False, False, False]


@pytest.mark.parametrize("text", ["[ByNodeName]\ncall=high_precision", "Mul=high_precision"])
def test_a_precision_reaches_functions_and_mapped_types(text, tmp_path):
    model = onnx.parser.parse_model("""
        <ir_version: 10, opset_import: ["" : 18, "mine" : 1]>
        graph (float[1] x) => (float[1] y) { [call] square = mine.Square(x) y = Softmax(square) }
        <domain: "mine", opset_import: ["" : 18, "mine" : 1]>
        Square (in) => (result) { result = mine.Times(in, in) }
    """)
    options = "--precision_mode=force_fp16", settings(tmp_path, "op_name_map", "Times:Mul")
    x = [np.float32([300])]
    assert np.isnan(om.run(model, tmp_path, x, *options)).all()
    assert om.run(model, tmp_path, x, *options, settings(tmp_path, "op_precision_mode", text)) == [
        1
    ]


def test_a_precision_for_no_node_is_reported(network, tmp_path):
    option = settings(
        tmp_path, "op_precision_mode", "[ByNodeName]\nConv0=high_precision\nConv9=high_precision"
    )
    said = om.convert(network[0], tmp_path, option)
    assert '"Conv9"' in said and '"Conv0"' not in said


def test_nothing_overflows_unless_fp16_is_asked_for(tmp_path):
    net = Builder()
    y = net.MatMul(net.MatMul(net.input("x", [1, 2]), np.eye(2) * 300), np.eye(2) * 1e5)
    x = np.full((1, 2), 300, np.float32)
    assert (om.run(net.model(y), tmp_path, [x])[0] == 9e9).all()
    assert "stays in fp32" in om.convert(net.model(y), tmp_path, "--precision_mode=force_fp16")


def test_weights_that_would_vanish_stay_in_fp32(tmp_path):
    net = Builder()
    model = net.model(net.MatMul(net.input("x", [1, 2]), np.eye(2) * 1e-8))
    check(model, {"x": np.float32([[300, 5]])}, tmp_path, "--precision_mode=force_fp16")


def test_types_of_inputs_and_outputs(network, tmp_path):
    model, feed = network
    for option, dtype in (
        ("FP16", np.float16),
        ("Softmax5:0:FP16", np.float16),
        ("UINT8", np.uint8),
    ):
        (y,) = om.run(
            model,
            tmp_path,
            [feed["x"].astype(np.float16)],
            f"--output_type={option}",
            "--input_fp16_nodes=x",
        )
        assert y.dtype == dtype
        assert dtype == np.uint8 or error_of([y], expected(model, feed)) < 1e-2


def test_out_nodes_cut_off_what_is_not_supported(rng, tmp_path):
    net, x = Builder(), floats(rng, 5)
    first = net.Relu(net.input("x", [5]))
    model = net.model(net.NonZero(net.Neg(first)), dtype=np.int64)
    negated, rectified = om.run(model, tmp_path, [x], f"--out_nodes=Neg1:0;{first}")
    assert (rectified == np.maximum(x, 0)).all() and (negated == -rectified).all()


def test_a_custom_type_takes_a_known_one(rng, tmp_path):
    net, x = Builder(), floats(rng, 5)
    model = net.model(net.Other(net.MyRelu(net.input("x", [5]), domain="mine"), domain="mine"))
    option = settings(
        tmp_path, "op_name_map", "\ufeff# ours\r\n\r\n  MyRelu : Relu \r\nmine::Other:Neg # too"
    )
    assert (om.run(model, tmp_path, [x], option)[0] == -np.maximum(x, 0)).all()


@pytest.mark.parametrize(
    "text",
    [
        "ConvBNReLU=false",
        "\ufeff# a comment\r\n\r\n  convbnrelu = FALSE  # another\r\nFusedLayerNormMatMul=True\r\n",
        '{"Switch": {"GraphFusion": {"ConvBNReLU": "off"}, "UBFusion": {"ALL": "on"}}}',
        '\ufeff{\r\n"Switch": {"GraphFusion": {"ALL": "off"}}}',
    ],
)
def test_switch_files_as_people_save_them(text, network, tmp_path):
    assert "Elementwise" not in kernels(check(*network, tmp_path))
    assert "Elementwise" in kernels(
        check(*network, tmp_path, settings(tmp_path, "fusion_switch_file", text))
    )


def test_levels(network, tmp_path):
    first = [
        kernels(check(*network, tmp_path, f"--optimize_level=O{level}"))[0] for level in range(3)
    ]
    assert first == ["Convolution", "Dense", "Winograd"]


def test_a_later_run_reuses_the_tuning(network, tmp_path):
    option = f"--tune={tmp_path / 'tuning.json'}"
    assert "tuning: 2 layers timed" in om.convert(network[0], tmp_path, option)
    tuned = json.loads((tmp_path / "tuning.json").read_text())
    results = []
    for cut in range(6):
        (tmp_path / "tuning.json").write_text(json.dumps(dict.fromkeys(tuned, cut)))
        assert "tuning: 0 layers timed" in om.convert(network[0], tmp_path, option)
        with om.Model(tmp_path / "model.om") as loaded:
            results.append(
                (loaded(network[1]["x"])[0].tobytes(), (tmp_path / "model.om").read_bytes())
            )
    assert len({bits for bits, _ in results}) == 1 < len({file for _, file in results})


def test_the_file_does_not_depend_on_the_machine(network, tmp_path, monkeypatch):
    """Without FMA, as at the baseline level, Winograd's weights would differ in their last bits."""
    om.convert(network[0], tmp_path, "--optimize_level=O1")
    usual, cpus = (tmp_path / "model.om").read_bytes(), os.sched_getaffinity(0)
    monkeypatch.setenv("VDAVINCI_BACKEND", "kernel")
    monkeypatch.setenv("VDAVINCI_SOC", "Ascend310B4")
    monkeypatch.setenv("VDAVINCI_SIMD", "baseline")
    os.sched_setaffinity(0, {min(cpus)})
    try:
        om.convert(network[0], tmp_path, "--optimize_level=O1")
    finally:
        os.sched_setaffinity(0, cpus)
    assert (tmp_path / "model.om").read_bytes() == usual


def test_names_stay_text_in_dumps_and_on_the_terminal(tmp_path):
    net, name = Builder(), 'a"\\\x1b[2J];\n'
    model = net.model(net.Relu(net.input("x", [1])))
    model.graph.node[0].name = name
    said = om.convert(model, tmp_path, "--log=info", f"--dot={tmp_path / 'model.dot'}")
    assert "\x1b" not in said
    assert described(tmp_path)["operations"][0]["name"] == name
    drawn = json.loads(subprocess.check_output(["dot", "-Tjson", tmp_path / "model.dot"]))
    assert (len(drawn["objects"]), len(drawn["edges"])) == (3, 2)


def test_external_weights_and_unsorted_nodes(network, tmp_path):
    model, feed = network
    wanted, nodes = expected(model, feed), list(model.graph.node)
    del model.graph.node[:]
    model.graph.node.extend(reversed(nodes))
    (tmp_path / "weights").mkdir()
    onnx.save(
        model,
        tmp_path / "outer.onnx",
        save_as_external_data=True,
        location="weights/all.bin",
        size_threshold=0,
    )
    assert error_of(om.run(tmp_path / "outer.onnx", tmp_path, [feed["x"]]), wanted) < 1e-4


def test_functions_of_the_model_and_constant_branches(rng, tmp_path):
    model = onnx.parser.parse_model("""
        <ir_version: 10, opset_import: ["" : 18, "mine" : 1]>
        graph (float[3, 4] x) => (float[3, 4] y) {
            a = mine.Leaky<slope = 0.5>(x)
            b = mine.Leaky(a)
            size = Size(x)
            twelve = Constant<value_int = 12>()
            same = Equal(size, twelve)
            y = If(same) <then_branch = yes () => (float[3, 4] out) { out = Sub(b, a) },
                          else_branch = no () => (float[3, 4] out) { out = Identity(x) }>
        }
        <domain: "mine", opset_import: ["" : 18]>
        Leaky <slope: float = 0.25> (in) => (result) { result = LeakyRelu<alpha: float = @slope>(in) }
    """)
    check(model, {"x": floats(rng, 3, 4)}, tmp_path)


@pytest.mark.parametrize("opset", [7, 10, 12])
def test_old_opsets(opset, rng, tmp_path):
    net = Builder(rng, opset)
    x = net.input("x", [2, 3, 4, 4])
    larger = {
        7: lambda: net.Upsample(x, scales=[1.0, 1.0, 2.0, 2.0]),
        10: lambda: net.Resize(x, [1.0, 1, 2, 2], mode="linear"),
        12: lambda: x,
    }[opset]()
    y = net.Squeeze(
        net.ReduceSum(net.Unsqueeze(net.Softmax(larger), axes=[0]), axes=[2]), axes=[0, 2]
    )
    y = net.Clip(y, min=0.01, max=0.1) if opset < 11 else y
    y = net.Pad(y, pads=[0, 1, 0, 0, 0, 2], value=1.0) if opset < 11 else y
    check(
        net.model(net.Slice(y, starts=[1], ends=[3], axes=[1]) if opset < 10 else y),
        {"x": floats(rng, 2, 3, 4, 4)},
        tmp_path,
    )


def test_the_stored_file_of_version_1_still_dumps(tmp_path):
    om.atc(
        "--mode=1",
        f"--om={os.path.splitext(version_1.__file__)[0]}.om",
        f"--json={tmp_path / 'dump.json'}",
    )
    dump = json.loads((tmp_path / "dump.json").read_text())
    assert dump["version"] == 1
    assert [output["name"] for output in dump["gears"][1]["outputs"]] == [
        output.name for output in version_1.model().graph.output
    ]
