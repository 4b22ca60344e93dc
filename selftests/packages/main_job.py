# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Converts a small model with the atc on the PATH, and runs it through pyACL: main_job.py MODEL.onnx"""

import subprocess
import sys
from operator import mul

import numpy as np

import acl


def checked(result):
    *values, status = result if isinstance(result, tuple) else (result,)
    assert not status, acl.get_recent_err_msg()
    return values[0] if values else None


def dataset_of(array):
    address = checked(acl.rt.malloc(array.nbytes, 0))
    checked(acl.rt.memcpy(address, array.nbytes, array.ctypes.data, array.nbytes, 1))
    dataset = acl.mdl.create_dataset()
    checked(acl.mdl.add_dataset_buffer(dataset, acl.create_data_buffer(address, array.nbytes)))
    return dataset, address


options = [f"--model={sys.argv[1]}", "--framework=5", "--output=model", "--soc_version=Ascend910"]
subprocess.run(["atc", *options], check=True)
checked(acl.init())
checked(acl.rt.set_device(0))
x, y = np.arange(-8, 8, dtype=np.float32).reshape(4, 4), np.zeros((4, 4), np.float32)
(inputs, _), (outputs, address) = dataset_of(x), dataset_of(y)
checked(acl.mdl.execute(checked(acl.mdl.load_from_file("model.om")), inputs, outputs))
checked(acl.rt.memcpy(y.ctypes.data, y.nbytes, address, y.nbytes, 2))
rows, columns = x.tolist(), x.T.tolist()
assert y.tolist() == [[max(sum(map(mul, row, column)), 0) for column in columns] for row in rows]
print("The result is right, with", acl.__file__)
