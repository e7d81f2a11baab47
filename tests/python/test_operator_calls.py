"""The functions of fn and the classes of ops."""

import importlib
import inspect

import numpy as np
import pytest

from headrace import fn, ops, types
from support import PerSample, run_op
from support.pipelines import make_pipeline, values

IMAGE = np.array([[[1], [2]], [[3], [4]]], np.uint8)


def images():
    return fn.external_source(lambda: [IMAGE], layout="HWC")


def results(graph):
    return [values(output) for output in make_pipeline(graph, 1).run()]


def test_signatures_and_docstrings():
    parameters = inspect.signature(fn.crop_mirror_normalize).parameters
    assert parameters["input"].kind is inspect.Parameter.POSITIONAL_ONLY
    assert parameters["dtype"].default is types.FLOAT
    assert (parameters["std"].default, parameters["output_layout"].default) == ([1.0], "CHW")
    assert inspect.signature(ops.Cast).parameters["dtype"].default is inspect.Parameter.empty
    assert "dtype : DALIDataType\n    The type to convert to." in fn.cast.__doc__
    assert ops.Cast.__doc__ == fn.cast.__doc__


def test_nested_modules_can_be_imported():
    assert importlib.import_module("headrace.fn.decoders").image is fn.decoders.image
    assert fn.decoders.image.__module__ == "headrace.fn.decoders"
    assert ops.decoders.ImageRandomCrop.__name__ == "ImageRandomCrop"
    assert not hasattr(fn, "_arithmetic")


@pytest.mark.parametrize("one", [1, True, 1.0, np.int8(1), np.array([1]), types.Constant(1)])
def test_forms_of_a_constant_argument(one):
    assert results(lambda: fn.flip(images(), horizontal=0, vertical=one)) == [[3, 4, 1, 2]]


def test_none_means_absent():
    assert results(lambda: fn.flip(images(), horizontal=None, device=None)) == [[2, 1, 4, 3]]


def test_arguments_for_each_sample(device):
    flipped = run_op(fn.flip, [IMAGE] * 2, device=device, horizontal=PerSample([0, 1]))
    assert [image.ravel().tolist() for image in flipped] == [[1, 2, 3, 4], [2, 1, 4, 3]]


def test_an_array_as_an_input():
    assert results(lambda: fn.cast(np.array([1.5, -1]), dtype=np.uint8)) == [[2, 0]]


def test_a_list_of_inputs_gives_a_list_of_outputs():
    def graph():
        return fn.flip([images(), fn.flip(images())], name="both")

    assert results(graph) == [[2, 1, 4, 3], [1, 2, 3, 4]]


def test_the_device_follows_the_inputs():
    assert fn.flip(images()).device == "cpu"
    assert fn.flip(images().gpu()).device == "gpu"
    assert fn.flip(images().gpu(), device="cpu").device == "cpu"
    assert fn.decoders.image(images(), device="mixed").device == "gpu"


def test_classes_take_arguments_twice_and_can_be_subclassed():
    class Upturn(ops.Flip):
        def __init__(self):
            super().__init__(vertical=1)

        def __call__(self, data):
            return super().__call__(data, horizontal=fn.random.coin_flip(probability=0.0))

    assert results(lambda: Upturn()(images())) == [[3, 4, 1, 2]]
    with pytest.raises(ValueError, match="vertical"):
        ops.Flip(vertical=1)(images(), vertical=0)


def test_two_calls_of_a_seeded_object_draw_the_same():
    seeded, unseeded = ops.random.Uniform(seed=3), ops.random.Uniform()
    first, second, third, fourth = results(lambda: (seeded(), seeded(), unseeded(), unseeded()))
    assert first == second
    assert third != fourth


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: fn.coin_flip(), "fn.random.coin_flip"),
        (lambda: fn.file_reader(files=["a"]), "fn.readers.file"),
        (lambda: ops.ImageDecoderRandomCrop(device="mixed"), "ops.decoders.ImageRandomCrop"),
        (lambda: fn.crop(images(), output_dtype=types.FLOAT), "use dtype"),
        (lambda: fn.crop(images(), image_type=types.RGB), "image_type"),
    ],
)
def test_old_names_warn_at_the_callers_line(call, advice):
    with pytest.warns(DeprecationWarning, match=advice) as caught:
        call()
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: fn.flip(images(), sideways=1), KeyError, "flip.*sideways"),
        (lambda: fn.flip(images(), vertical="1"), TypeError, "flip: vertical must be int"),
        (lambda: fn.flip(images(), vertical=[1, 0]), RuntimeError, "vertical"),
        (lambda: fn.flip(images(), vertical=2**70), TypeError, "vertical"),
        (lambda: fn.flip(images(), device="mixed"), ValueError, "device"),
        (lambda: fn.flip(), ValueError, "flip takes 1 input"),
        (lambda: fn.flip("photo.jpg"), TypeError, "DataNode"),
        (lambda: fn.flip(None), TypeError, "DataNode"),
        (lambda: fn.cast(images()), RuntimeError, "dtype.*required"),
        (lambda: fn.cast(images(), dtype=images()), TypeError, "cannot be a DataNode"),
        (lambda: fn.crop(images(), crop=[images(), 2]), TypeError, "list of DataNodes"),
        (lambda: fn.readers.file(files=["a\0b"]), TypeError, "null character"),
        (lambda: fn.readers.file(files=[1]), TypeError, "files"),
        (lambda: fn.flip(images(), 1), ValueError, "arguments by name"),
        (lambda: fn.flip(images(), name=1), TypeError, "flip: name must be str"),
        (lambda: fn.flip(images(), vertical=fn.random.coin_flip), TypeError, "was not called"),
        (lambda: fn.rotate(images(), angle=1, keep_size=object()), TypeError, "keep_size"),
        (lambda: types.INTERP_BILINEAR, AttributeError, "did you mean 'INTERP_LINEAR'"),
        (lambda: bool(images()), TypeError, "'if'"),
    ],
)
def test_wrong_calls_fail_at_once(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fn.flip(images(), vertical=0.5), "flip: vertical is given 0.5, which counts as 0"),
        (lambda: fn.readers.file(files=["a", "b"], labels=np.array([1, 2.5])), "labels.*2.5"),
        (lambda: fn.cast(images(), dtype=types.RGB), "RGB, which counts as DALIDataType.UINT8"),
    ],
)
def test_a_value_that_changes_its_meaning_warns(call, message):
    with pytest.warns(UserWarning, match=message) as caught:
        call()
    assert [warning.filename for warning in caught] == [__file__]
