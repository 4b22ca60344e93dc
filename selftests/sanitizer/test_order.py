# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Random programs against a happens-before relation that is worked out by brute force."""

import random
from collections import defaultdict

import pytest

STREAMS, EVENTS, BUFFERS, SIZE, STEPS, PROGRAMS = 4, 3, 2, 256, 30, 40
HOST = STREAMS
SETUP = f"""\
rt = acl.rt; copy = bind("aclrtMemcpy2dAsync"); host = rt.malloc_host({SIZE})[0]
streams = [rt.create_stream()[0] for _ in range({STREAMS})]
buffers = [rt.malloc({SIZE}, 0)[0] for _ in range({BUFFERS})]
for each in buffers: rt.memset(each, {SIZE}, 0, {SIZE})
"""


class Program:
    """Each line is a node, with all the nodes that come before it."""

    def __init__(self, rng):
        self.rng, self.lines = rng, SETUP.splitlines()
        self.known, self.accesses, self.races = defaultdict(set), [], set()

    def step(self, timeline, text, after=(), reads=frozenset(), writes=frozenset()):
        self.lines.append(text)
        line = len(self.lines) + 1
        before = self.known[timeline] | self.known[HOST] | set(after)
        self.races |= {
            (other, line)
            for other, read, written in self.accesses
            if other not in before and (written & (reads | writes) or read & writes)
        }
        self.known[timeline] = before | {line}
        if reads or writes:
            self.accesses.append((line, reads, writes))

    def rectangle(self, buffer, width, height):
        pitch = self.rng.choice([width, 8, 12, 16])
        start = self.rng.randrange(SIZE - pitch * height)
        cells = {(buffer, start + y * pitch + x) for y in range(height) for x in range(width)}
        return f"buffers[{buffer}] + {start}", pitch, cells

    def add_random_step(self, records):
        rng = self.rng
        stream, event = rng.randrange(STREAMS), rng.randrange(EVENTS)
        target, source = rng.sample(range(BUFFERS), 2)
        width, height = rng.randint(1, 5), rng.randint(1, 12)
        to, to_pitch, written = self.rectangle(target, width, height)
        at, at_pitch, read = self.rectangle(source, width, height)
        row, first_row, queue = (
            set(sorted(written)[:width]),
            set(sorted(read)[:width]),
            f"streams[{stream}]",
        )
        match rng.choices(range(8), [8, 3, 5, 5, 1, 1, 1, 1])[0]:
            case 0:
                call = f"copy({to}, {to_pitch}, {at}, {at_pitch}, {width}, {height}, 3, {queue})"
                self.step(stream, call, (), read, written)
            case 1:
                self.step(
                    stream, f"rt.memset_async({to}, {width}, 1, {width}, {queue})", writes=row
                )
            case 2:
                self.step(stream, f"rt.record_event(events[{event}], {queue})")
                records[event] = self.known[stream]
            case 3:
                self.step(stream, f"rt.stream_wait_event({queue}, events[{event}])", records[event])
            case 4:
                self.step(HOST, f"rt.synchronize_event(events[{event}])", records[event])
            case 5:
                self.step(HOST, f"rt.synchronize_stream({queue})", self.known[stream])
            case 6:
                self.step(HOST, f"rt.memcpy(host, {width}, {at}, {width}, 2)", reads=first_row)
            case 7:
                self.step(HOST, f"rt.memcpy({to}, {width}, host, {width}, 1)", writes=row)

    def add_round(self):
        records = defaultdict(set)
        self.lines.append(f"events = [rt.create_event()[0] for _ in range({EVENTS})]")
        for _ in range(STEPS):
            self.add_random_step(records)
        self.lines.append("assert not rt.synchronize_device() and not acl.get_recent_err_msg()")
        self.known, self.accesses = defaultdict(set), []


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("options", [[], ["--shuffle=7"]])
def test_each_race_is_found_and_no_other(sanitize, seed, options):
    program = Program(random.Random(seed))
    for _ in range(PROGRAMS):
        program.add_round()
    done = sanitize("\n".join(program.lines), *options)
    assert "Traceback" not in done.stderr
    found = {
        tuple(sorted(access["frames"][0]["line"] for access in finding["accesses"]))
        for finding in done.findings
    }
    assert len(program.races) > PROGRAMS
    assert found == program.races
