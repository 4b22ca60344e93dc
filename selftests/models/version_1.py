# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The model that version_1.om was converted from. That file is never made again: every release has to load it.

atc --input_shape="image:-1,16,8,8" --dynamic_batch_size=1,2 --soc_version=Ascend910
"""

import numpy as np

from builder import Builder


def model():
    net = Builder()
    image, wave, index = (
        net.input("image", ["N", 16, 8, 8]),
        net.input("wave", [16000]),
        net.input("index", [2], np.int64),
    )
    weights = (np.arange(16 * 16 * 9) % 7 - 3.0).reshape(16, 16, 3, 3)
    features = net.Relu(net.Conv(image, weights, pads=[1] * 4))
    branches = []
    for step in (1.0, 2.0):
        branches.append(wave)
        for _ in range(4):
            branches[-1] = net.Abs(net.Sub(net.Mul(branches[-1], 2.0), step))
    return net.model(features, branches[0], net.Gather(branches[1], index))
