# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Models. Each call is the aclmdl call of that name."""

import ctypes
from collections.abc import Callable, Mapping
from typing import Any, TypedDict

from ._library import bind, giving, number, text

Result = tuple[int, int]
_MAX_COUNT = 128


class Dims(TypedDict):
    name: str
    dimCount: int
    dims: list[int]


class Batches(TypedDict):
    batchCount: int
    batch: list[int]


class ImageSizes(TypedDict):
    hwCount: int
    hw: list[list[int]]


class _Dims(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char * _MAX_COUNT),
        ("count", ctypes.c_size_t),
        ("dims", ctypes.c_int64 * _MAX_COUNT),
    )

    def as_dict(self) -> Dims:
        return {
            "name": self.name.decode(errors="surrogateescape"),
            "dimCount": self.count,
            "dims": self.dims[: self.count],
        }


class _Gears(ctypes.Structure):
    """Large enough for aclmdlBatch and for aclmdlHW."""

    _fields_ = (("count", ctypes.c_size_t), ("sizes", ctypes.c_uint64 * (2 * _MAX_COUNT)))


def _dims_of(name: str) -> Callable[[int, int], tuple[Dims, int]]:
    function = giving(name, 2, _Dims)

    def call(model_desc: int, index: int) -> tuple[Dims, int]:
        dims, code = function(model_desc, index)
        return dims.as_dict(), code

    return call


load_from_file: Callable[[str], Result] = giving("aclmdlLoadFromFile", 1, ctypes.c_uint32)
load_from_mem: Callable[[int, int], Result] = giving("aclmdlLoadFromMem", 2, ctypes.c_uint32)
load_from_file_with_mem: Callable[[str, int, int, int, int], Result] = giving(
    "aclmdlLoadFromFileWithMem", 1, ctypes.c_uint32
)
load_from_mem_with_mem: Callable[[int, int, int, int, int, int], Result] = giving(
    "aclmdlLoadFromMemWithMem", 2, ctypes.c_uint32
)
query_size: Callable[[str], tuple[int, int, int]] = giving("aclmdlQuerySize", 1, count=2)
query_size_from_mem: Callable[[int, int], tuple[int, int, int]] = giving(
    "aclmdlQuerySizeFromMem", 2, count=2
)
unload: Callable[[int], int] = bind("aclmdlUnload")
execute: Callable[[int, int, int], int] = bind("aclmdlExecute")
execute_async: Callable[[int, int, int, int], int] = bind("aclmdlExecuteAsync")

create_dataset: Callable[[], int] = number("aclmdlCreateDataset")
destroy_dataset: Callable[[int], int] = bind("aclmdlDestroyDataset")
get_dataset_num_buffers: Callable[[int], int] = number("aclmdlGetDatasetNumBuffers")
get_dataset_buffer: Callable[[int, int], int] = number("aclmdlGetDatasetBuffer")
set_dynamic_batch_size: Callable[[int, int, int, int], int] = bind("aclmdlSetDynamicBatchSize")
set_dynamic_hw_size: Callable[[int, int, int, int, int], int] = bind("aclmdlSetDynamicHWSize")

create_desc: Callable[[], int] = number("aclmdlCreateDesc")
destroy_desc: Callable[[int], int] = bind("aclmdlDestroyDesc")
get_desc: Callable[[int, int], int] = bind("aclmdlGetDesc")
get_desc_from_file: Callable[[int, str], int] = bind("aclmdlGetDescFromFile")
get_num_inputs: Callable[[int], int] = number("aclmdlGetNumInputs")
get_num_outputs: Callable[[int], int] = number("aclmdlGetNumOutputs")
get_input_size_by_index: Callable[[int, int], int] = number("aclmdlGetInputSizeByIndex")
get_output_size_by_index: Callable[[int, int], int] = number("aclmdlGetOutputSizeByIndex")
get_input_name_by_index: Callable[[int, int], str] = text("aclmdlGetInputNameByIndex")
get_output_name_by_index: Callable[[int, int], str] = text("aclmdlGetOutputNameByIndex")
get_input_index_by_name: Callable[[int, str], Result] = giving("aclmdlGetInputIndexByName", 2)
get_output_index_by_name: Callable[[int, str], Result] = giving("aclmdlGetOutputIndexByName", 2)
get_input_format: Callable[[int, int], int] = bind("aclmdlGetInputFormat")
get_output_format: Callable[[int, int], int] = bind("aclmdlGetOutputFormat")
get_input_data_type: Callable[[int, int], int] = bind("aclmdlGetInputDataType")
get_output_data_type: Callable[[int, int], int] = bind("aclmdlGetOutputDataType")
get_input_dynamic_gear_count: Callable[[int, int], Result] = giving(
    "aclmdlGetInputDynamicGearCount", 2
)
get_input_dims = _dims_of("aclmdlGetInputDims")
get_input_dims_v2 = _dims_of("aclmdlGetInputDimsV2")
get_output_dims = _dims_of("aclmdlGetOutputDims")
get_cur_output_dims = _dims_of("aclmdlGetCurOutputDims")

_add_buffer = bind("aclmdlAddDatasetBuffer")
_get_batches = giving("aclmdlGetDynamicBatch", 1, _Gears)
_get_image_sizes = giving("aclmdlGetDynamicHW", 2, _Gears)
_get_dims = bind("aclmdlGetInputDynamicDims")
_set_dims = bind("aclmdlSetInputDynamicDims")


def add_dataset_buffer(dataset: int, data_buffer: int) -> Result:
    return dataset, _add_buffer(dataset, data_buffer)


def get_dynamic_batch(model_desc: int) -> tuple[Batches, int]:
    gears, code = _get_batches(model_desc)
    return {"batchCount": gears.count, "batch": gears.sizes[: gears.count]}, code


def get_dynamic_hw(model_desc: int, index: int) -> tuple[ImageSizes, int]:
    gears, code = _get_image_sizes(model_desc, index)
    return {
        "hwCount": gears.count,
        "hw": [gears.sizes[2 * i : 2 * i + 2] for i in range(gears.count)],
    }, code


def get_input_dynamic_dims(model_desc: int, index: int, gear_count: int) -> tuple[list[Dims], int]:
    gears = (_Dims * gear_count)()
    code = _get_dims(model_desc, index, gears, gear_count)
    return [gear.as_dict() for gear in gears], code


def set_input_dynamic_dims(model_id: int, dataset: int, index: int, dims: Mapping[str, Any]) -> int:
    given = _Dims(b"", dims["dimCount"], tuple(dims["dims"]))
    return _set_dims(model_id, dataset, index, ctypes.byref(given))
