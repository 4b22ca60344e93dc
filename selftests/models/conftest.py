# SPDX-License-Identifier: GPL-2.0 OR MIT
import os
import zlib

import numpy as np
import pytest

import aclnn


def pytest_addoption(parser):
    parser.addoption("--rounds", type=int, default=20, help="random cases for each test")


@pytest.fixture(scope="session", autouse=True)
def device():
    aclnn.open_device()


@pytest.fixture
def rng(request):
    return np.random.default_rng(
        zlib.crc32((request.node.name + os.environ.get("SEED", "")).encode())
    )


@pytest.fixture
def rounds(request):
    return range(request.config.getoption("rounds"))
