# SPDX-License-Identifier: GPL-2.0 OR MIT
"""pyACL and amla."""

import threading

import numpy as np
import pytest

import acl
import amla
import om
from aclnn import check
from builder import Builder


def result(pair):
    check(pair[-1])
    return pair[0]


def test_memory_goes_there_and_back():
    data = np.arange(6, dtype=np.float32)
    raw, device, host = (
        data.tobytes(),
        result(acl.rt.malloc(24, 0)),
        result(acl.rt.malloc_host(np.int64(24))),
    )
    stream, event = result(acl.rt.create_stream()), result(acl.rt.create_event())
    check(acl.rt.memcpy(device, 24, acl.util.bytes_to_ptr(raw), 24, 1))
    check(
        acl.rt.memcpy_async(host, 24, device, 24, 2, stream)
        or acl.rt.record_event(event, stream)
        or acl.rt.synchronize_event(event)
    )
    assert acl.util.ptr_to_bytes(host, 24) == raw
    assert (acl.util.ptr_to_numpy(host, (2, 3), 11) == data.reshape(2, 3)).all()
    assert result(acl.rt.query_event_status(event)) == 1
    check(
        acl.rt.destroy_event(event)
        or acl.rt.destroy_stream(stream)
        or acl.rt.free(device)
        or acl.rt.free_host(host)
    )


def test_failures_are_codes_and_wrong_types_exceptions():
    assert acl.init() == 100002
    assert acl.mdl.load_from_file("missing.om")[1] == 100003
    assert "missing.om" in acl.get_recent_err_msg()
    assert (acl.get_soc_name(), acl.rt.get_device(), acl.rt.get_run_mode()) == (
        "Ascend910B3",
        (0, 0),
        (1, 0),
    )
    with pytest.raises(TypeError):
        acl.rt.malloc(2.5, 0)
    with pytest.raises(ValueError, match="contiguous"):
        acl.util.numpy_to_ptr(np.ones((2, 2)).T)


def test_a_wait_releases_the_gil(tmp_path):
    """The run is queued behind a callback, which needs the GIL."""
    net = Builder()
    om.convert(net.model(net.Neg(net.input("x", [3]))), tmp_path)
    context, stream, calls, done = (
        result(acl.rt.get_context()),
        result(acl.rt.create_stream()),
        [],
        threading.Event(),
    )

    def serve(arguments):
        acl.rt.set_context(arguments[0])
        while not done.is_set():
            acl.rt.process_report(20)

    thread = result(acl.util.start_thread(serve, [context]))
    check(acl.rt.subscribe_report(thread, stream))
    data = (tmp_path / "model.om").read_bytes()
    assert acl.mdl.query_size(str(tmp_path / "model.om")) == acl.mdl.query_size_from_mem(
        acl.util.bytes_to_ptr(data), len(data)
    )
    with om.Model(tmp_path / "model.om") as model:
        model.upload([np.float32([1, 2, 3])])
        check(
            acl.rt.launch_callback(
                lambda arguments: done.wait(0.05) or calls.append(arguments), ["first"], 1, stream
            )
        )
        check(acl.mdl.execute_async(model.id, model.inputs, model.outputs, stream))
        check(acl.rt.synchronize_stream_with_timeout(stream, 20000))
        assert calls == [["first"]]
        assert model.download()[0].tolist() == [-1, -2, -3]
    done.set()
    check(
        acl.util.stop_thread(thread)
        or acl.rt.unsubscribe_report(thread, stream)
        or acl.rt.destroy_stream(stream)
    )


def test_amla_is_exact_and_counts_its_matches(rng):
    x, before = rng.integers(-128, 128, (2, 9, 40)), acl.rt.get_context()
    shifts, others = rng.choice([0, 1, -4, 9, 63], (40, 5)), np.full((40, 5), 12)
    with amla.Context() as context:
        for weight in (shifts, others):
            assert (context.mm(x, weight) == x @ weight).all()
        assert context.stats() == amla.Stats(
            calls=2, shifted_calls=1, weights=400, matching_weights=200
        )
        context.register_pattern(1)
        assert (context.mm(x, others) == x @ others).all()
        assert (context.stats().shifted_calls, context.stats().match_rate) == (2, 2 / 3)
    assert acl.rt.get_context() == before
    assert amla.mm([[2]], [[3]]).tolist() == [[6]] and amla.stats().calls == 1


def test_an_amla_context_that_is_dropped_gives_its_stream_back():
    for _ in range(2100):
        amla.Context()
    with amla.Context() as context:
        assert context.mm([[2]], [[3]]).tolist() == [[6]]
    with pytest.raises(ValueError, match="closed"):
        context.mm([[2]], [[3]])


@pytest.mark.parametrize("value", [1.0, [1], np.zeros(2), object()])
def test_an_argument_that_is_no_number_is_refused(value):
    with pytest.raises(TypeError):
        acl.rt.set_device(value)


@pytest.mark.parametrize(
    ("x", "error"), [([[0.5]], TypeError), ([[128]], ValueError), ([[1, 2]], ValueError)]
)
def test_amla_refuses_what_it_cannot_multiply_exactly(x, error):
    with pytest.raises(error):
        amla.mm(x, [[1]])
