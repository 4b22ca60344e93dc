# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Prints the five likeliest classes of a picture.

pip install numpy pillow; python3 classify.py resnet50_ascend.om labels.txt PICTURE
"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

import acl

SIDE, CROP, CLASSES = 224, 0.95, 1000
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
MALLOC_HUGE_FIRST, HOST_TO_DEVICE, DEVICE_TO_HOST = 0, 1, 2


def check(code: int) -> None:
    if code:
        sys.exit(f"error {code}\n{acl.get_recent_err_msg()}")


def read_picture(path: str) -> NDArray[np.float32]:
    picture = ImageOps.fit(Image.open(path).convert("RGB"), (SIDE, SIDE), bleed=(1 - CROP) / 2)
    pixels = (np.asarray(picture) / 255 - MEAN) / DEVIATION
    return np.ascontiguousarray(pixels.transpose(2, 0, 1), np.float32)


def make_dataset(size: int) -> tuple[int, int]:
    memory, code = acl.rt.malloc(size, MALLOC_HUGE_FIRST)
    check(code)
    dataset, code = acl.mdl.add_dataset_buffer(
        acl.mdl.create_dataset(), acl.create_data_buffer(memory, size)
    )
    check(code)
    return dataset, memory


def main(model_path: str, labels_path: str, picture_path: str) -> None:
    lines = Path(labels_path).read_text(encoding="utf-8-sig").splitlines()
    labels = [line.strip() for line in lines if line.strip()]
    if len(labels) != CLASSES:
        sys.exit(f"{labels_path} has {len(labels)} labels, not {CLASSES}")
    pixels, logits = read_picture(picture_path), np.empty(CLASSES, np.float32)

    check(acl.init())
    check(acl.rt.set_device(0))
    model, code = acl.mdl.load_from_file(model_path)
    check(code)
    inputs, image = make_dataset(pixels.nbytes)
    outputs, result = make_dataset(logits.nbytes)
    check(
        acl.rt.memcpy(
            image, pixels.nbytes, acl.util.numpy_to_ptr(pixels), pixels.nbytes, HOST_TO_DEVICE
        )
    )
    check(acl.mdl.execute(model, inputs, outputs))
    check(
        acl.rt.memcpy(
            acl.util.numpy_to_ptr(logits), logits.nbytes, result, logits.nbytes, DEVICE_TO_HOST
        )
    )
    check(acl.mdl.unload(model))
    check(acl.rt.free(image))
    check(acl.rt.free(result))
    check(acl.rt.reset_device(0))
    check(acl.finalize())

    shares = np.exp(logits - logits.max())
    for index in np.argsort(-logits)[:5]:
        print(f"{100 * shares[index] / shares.sum():5.1f}% {labels[index]}")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
