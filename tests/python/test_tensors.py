import ctypes
import gc
from types import SimpleNamespace

import numpy as np
import pytest

from headrace import _native, fn, types
from headrace.tensors import TensorCPU, TensorGPU, TensorListCPU, TensorListGPU
from support import to_arrays
from support.pipelines import make_pipeline

LISTS = {"cpu": TensorListCPU, "gpu": TensorListGPU}
TENSORS = {"cpu": TensorCPU, "gpu": TensorGPU}
NUMPY_TYPES = set(types.DALIDataType) - {types.NO_TYPE, types.BFLOAT16}
DATA = np.arange(12, dtype=np.float32).reshape(2, 1, 6)


def capsule_name(capsule):
    return repr(capsule).split('"')[1]


@pytest.mark.parametrize("dtype", sorted(NUMPY_TYPES), ids=lambda dtype: dtype.name)
def test_every_type_survives_dlpack(dtype, device):
    data = DATA.astype(types.to_numpy_type(dtype))
    batch = LISTS[device](LISTS[device](data).as_tensor())
    assert batch.dtype is dtype is types.to_dali_type(data.dtype)
    array = batch.as_cpu().as_array()
    assert array.dtype == data.dtype
    np.testing.assert_array_equal(array, data)


def test_bfloat16_has_no_numpy_view():
    (batch,) = make_pipeline(lambda: fn.cast(DATA, dtype=types.BFLOAT16)).run()
    assert TensorCPU(batch[0]).dtype is types.BFLOAT16
    with pytest.raises(TypeError, match="BFLOAT16"):
        batch.as_array()


def test_a_uniform_batch(device):
    batch = LISTS[device](DATA, "HW")
    assert (len(batch), batch.ndim(), batch.shape()) == (2, 2, [(1, 6)] * 2)
    assert batch.is_dense_tensor()
    whole, last = batch.as_tensor(), batch[-1]
    assert isinstance(whole, TENSORS[device])
    assert (whole.shape(), whole.layout(), whole.data_ptr()) == ([2, 1, 6], "NHW", batch.data_ptr())
    assert (last.shape(), last.layout(), last.source_info()) == ([1, 6], "HW", "")
    np.testing.assert_array_equal(whole.as_cpu(), DATA)
    np.testing.assert_array_equal(last.as_cpu(), DATA[1])
    np.testing.assert_array_equal(batch.as_reshaped_tensor([4, 3]).as_cpu(), DATA.reshape(4, 3))
    with pytest.raises(RuntimeError, match="reshaped"):
        batch.as_reshaped_tensor([5, 3])
    with pytest.raises(IndexError):
        batch[2]


def test_a_ragged_batch(device):
    samples = [np.arange(3), np.arange(0), np.arange(5)]
    batch = LISTS[device](samples)
    assert not batch.is_dense_tensor()
    assert [array.tolist() for array in to_arrays(batch)] == [[0, 1, 2], [], [0, 1, 2, 3, 4]]
    assert [sample.shape() for sample in batch] == [[3], [0], [5]]
    with pytest.raises(RuntimeError, match=r"same shape.*\(3,\) and \(0,\)"):
        batch.as_tensor()


def test_views_share_memory_and_keep_it_alive():
    batch = TensorListCPU(DATA)
    views = [np.asarray(batch.as_tensor()), np.from_dlpack(batch.as_tensor())]
    assert [view.ctypes.data for view in views] == [batch.data_ptr()] * 2
    assert not np.shares_memory(batch.as_array(), views[0])
    assert not np.shares_memory(batch.at(0), views[0])
    del batch
    while views:
        gc.collect()
        TensorListCPU(np.zeros_like(DATA))  # would take the place of freed memory
        np.testing.assert_array_equal(views.pop(0), DATA)


@pytest.mark.parametrize(
    ("version", "name"), [(None, "dltensor"), ((0, 8), "dltensor"), ((1, 1), "dltensor_versioned")]
)
def test_both_kinds_of_capsule(version, name, device):
    capsule = TENSORS[device](DATA).__dlpack__(max_version=version)
    assert capsule_name(capsule) == name
    np.testing.assert_array_equal(TensorCPU(capsule), DATA)


def test_dlpack_options(device):
    tensor = TENSORS[device](DATA)
    place = tensor.__dlpack_device__()
    assert place == ({"cpu": 1, "gpu": 2}[device], 0)
    np.testing.assert_array_equal(TensorCPU(tensor.__dlpack__(dl_device=place, copy=True)), DATA)
    with pytest.raises(BufferError):
        tensor.__dlpack__(dl_device=(2, 7))


def capsule_flags(capsule):
    """They follow the version, the context and the deleter."""
    prototype = ctypes.PYFUNCTYPE(
        ctypes.POINTER(ctypes.c_uint64), ctypes.py_object, ctypes.c_char_p
    )
    return prototype(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")[3]


@pytest.mark.parametrize(("copy", "flags"), [(None, 0), (False, 0), (True, 2)])
def test_a_capsule_tells_whether_it_is_a_copy(copy, flags, device):
    assert capsule_flags(TENSORS[device](DATA).__dlpack__(max_version=(1, 0), copy=copy)) == flags


def test_dlpack_brings_gpu_data_to_the_host_unless_copying_is_forbidden(gpu):
    tensor = TensorGPU(DATA)
    capsule = tensor.__dlpack__(max_version=(1, 0), dl_device=(1, 0))
    assert capsule_flags(capsule) == 2
    np.testing.assert_array_equal(TensorCPU(capsule), DATA)
    assert _native.describe_dlpack(capsule)[-2:] == (1, 0)
    with pytest.raises(BufferError):
        tensor.__dlpack__(dl_device=(1, 0), copy=False)


class OldProducer:
    def __init__(self, tensor):
        self.tensor = tensor
        self.__dlpack_device__ = tensor.__dlpack_device__

    def __dlpack__(self, stream=None):
        return self.tensor.__dlpack__(stream)


class ReadOnlyProducer(OldProducer):
    def __dlpack__(self, *, stream=None, max_version=None):
        if max_version is None:
            raise BufferError("a capsule with no version cannot say that it is read-only")
        return self.tensor.__dlpack__(stream, max_version=max_version)


@pytest.mark.parametrize("producer", [OldProducer, ReadOnlyProducer])
def test_producers_of_either_kind_of_capsule(producer, device):
    np.testing.assert_array_equal(TensorCPU(producer(TENSORS[device](DATA))), DATA)


@pytest.mark.parametrize("change", [{"typestr": ">f4"}, {"mask": object()}])
def test_a_gpu_array_that_would_be_misread_is_refused(gpu, change):
    tensor = TensorGPU(DATA)
    array = SimpleNamespace(__cuda_array_interface__=tensor.__cuda_array_interface__ | change)
    with pytest.raises(TypeError, match="byte order, and no mask"):
        TensorGPU(array)


def test_the_cuda_array_interface(gpu):
    tensor = TensorGPU(DATA)
    assert tensor.__cuda_array_interface__ == {
        "version": 3,
        "data": (tensor.data_ptr(), False),
        "shape": DATA.shape,
        "strides": None,
        "typestr": "<f4",
        "stream": None,
    }
    assert not hasattr(tensor, "__array_interface__")
    assert tensor.device_id() == 0


def test_squeeze_and_layouts():
    tensor = TensorCPU(DATA, "CHW")
    assert not tensor.squeeze(0)
    assert tensor.squeeze()
    assert (tensor.shape(), tensor.layout()) == ([2, 6], "CW")
    batch = TensorListCPU(DATA, "HW")
    batch.set_layout("XY")
    assert TensorListCPU(batch).layout() == batch[0].layout() == "XY"
    with pytest.raises(ValueError, match="layout"):
        batch.set_layout("XYZ")


def test_copy_to_external():
    target = np.zeros(5, np.int64)
    TensorListCPU([np.arange(2), np.arange(3)]).copy_to_external(
        ctypes.c_void_p(target.ctypes.data)
    )
    assert target.tolist() == [0, 1, 0, 1, 2]


@pytest.mark.parametrize("non_blocking", [False, True])
def test_copy_to_gpu_memory(gpu, non_blocking):
    source = TensorListGPU([np.int16([1, 2]), np.int16([3]), np.int16([4, 5])])
    target = TensorListGPU([np.zeros(7, np.int16)])
    source.copy_to_external(ctypes.c_void_p(target.data_ptr()), non_blocking=non_blocking)
    source[1].copy_to_external(target.data_ptr() + 10, ctypes.c_void_p(0), non_blocking)
    assert target.as_cpu().at(0).tolist() == [1, 2, 3, 4, 5, 3, 0]


def test_copy_to_a_null_address():
    with pytest.raises(RuntimeError, match="null"):
        TensorListCPU([np.int16([1])]).copy_to_external(None)


def test_reinterpret(device):
    batch = LISTS[device]([np.int8([-1]), np.int8([1, -2])], "W")
    sample = batch[1]
    batch.reinterpret(types.UINT8)
    assert (batch.as_cpu().at(1).tolist(), sample.dtype) == ([1, 254], types.INT8)
    sample.reinterpret(types.UINT8)
    assert (np.array(sample.as_cpu()).tolist(), sample.get_property("layout")) == ([1, 254], "W")
    with pytest.raises(RuntimeError, match="different sizes"):
        batch.reinterpret(types.FLOAT)


def test_arithmetic_of_tensor_lists(device):
    batch = LISTS[device]([np.uint8([1, 2]), np.uint8([3, 4])])
    result = 20 - batch * TensorListCPU.broadcast(batch[1].as_cpu(), 2)
    assert (type(result), result.dtype) == (type(batch), types.INT32)
    assert result.as_cpu().as_array().tolist() == [[17, 12], [11, 4]]


def test_printing_shows_the_elements():
    assert str(TensorListCPU(np.int8([[1, 2]]))).endswith("layout='')\n[[1 2]]")
