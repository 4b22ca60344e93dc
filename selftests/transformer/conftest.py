# SPDX-License-Identifier: GPL-2.0 OR MIT
import os

import pytest

import vdtf

os.environ["VDAVINCI_DEVICES"] = "3"
os.environ["HCCL_EXEC_TIMEOUT"] = "30"


@pytest.fixture
def device():
    with vdtf.Devices() as devices:
        yield devices


@pytest.fixture(params=[[0], [1, 0], [0, 1, 2]], ids=str)
def devices(request):
    with vdtf.Devices(request.param) as devices:
        yield devices
