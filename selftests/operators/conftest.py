# SPDX-License-Identifier: GPL-2.0 OR MIT
import os
import zlib

import numpy as np
import pytest

import aclnn
import cases


def pytest_addoption(parser):
    parser.addoption("--rounds", type=int, default=30, help="random cases for each test")
    parser.addoption("--digests", help="a file for checksums of all results, to compare two runs")


def pytest_configure(config):
    cases.rounds = range(config.getoption("rounds"))
    np.seterr(all="ignore")


@pytest.fixture(scope="session", autouse=True)
def device(request):
    aclnn.open_device()
    yield
    if path := request.config.getoption("digests"):
        with open(path, "w") as file:
            file.writelines(cases.digests)


@pytest.fixture(autouse=True)
def seed(request):
    name = request.node.name + os.environ.get("SEED", "")
    cases.rng.bit_generator.state = np.random.PCG64(zlib.crc32(name.encode())).state
