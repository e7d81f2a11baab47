"""The messages for common mistakes, and how early they come."""

import numpy as np
import pytest

from headrace import Pipeline, fn, pipeline_def
from headrace.plugin.base_iterator import _DaliBaseIterator
from support.pipelines import ListIterator, make_pipeline


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("batch_size", 64 / 2, TypeError),
        ("batch_size", 2**31, ValueError),
        ("num_threads", "4", TypeError),
        ("device_id", "cuda:0", TypeError),
        ("seed", 2**63, ValueError),
        ("prefetch_queue_depth", 1.5, TypeError),
        ("py_num_workers", None, TypeError),
    ],
)
def test_a_wrong_setting_is_named(name, value, error):
    with pytest.raises(error, match=f"^{name} must"):
        Pipeline(**{name: value})


def test_a_misspelt_setting_suggests_the_right_one():
    with pytest.raises(TypeError, match="did you mean 'batch_size'"):
        pipeline_def(batchsize=2)(lambda: 1)


def test_a_wrong_output_is_named():
    with pytest.raises(TypeError, match="output 1: expected a DataNode"):
        make_pipeline(lambda: (1, None), 1)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (None, "got None"),
        (["cat.jpg"], "numbers, not 'cat.jpg'"),
        (np.zeros((5, 5, 3)), "batch=False"),
        ([np.zeros(3), np.zeros((3, 3))], "number of axes"),
    ],
)
def test_bad_data_names_its_source_and_the_line(data, message):
    pipeline = make_pipeline(lambda: fn.external_source(lambda: data, name="images"), 2)
    with pytest.raises((TypeError, RuntimeError), match=f"'images': .*{message}") as caught:
        pipeline.run()
    assert __file__ in str(caught.value)


PLAIN_PRIVATE_NAMES = ["_depth", "_options", "_expected", "_api", "_schedule", "_take"]
NAMES_THAT_THE_FIRST_RELEASE_LACKED = ["progress", "on_error", "max_bad_samples", "checkpoint"]
NAMES_THAT_THE_FIRST_RELEASE_LACKED += ["_checkpoint", "_on_error", "_restored", "_announce"]


@pytest.mark.parametrize("name", PLAIN_PRIVATE_NAMES + NAMES_THAT_THE_FIRST_RELEASE_LACKED)
def test_a_subclass_may_use_plain_names(name):
    class Subclass(Pipeline):
        def __init__(self):
            super().__init__(batch_size=1)
            setattr(self, name, "mine")

        def define_graph(self):
            return 7

    pipeline = Subclass()
    assert pipeline.run()[0].at(0) == 7
    assert getattr(pipeline, name) == "mine"
    assert len(list(ListIterator(Subclass(), size=2))) == 2


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (fn.resize, {"size": (8, 8, 3)}, "`size` needs 1 or 2"),
        (fn.resize, {"size": 8, "roi_start": (0, 0, 0), "roi_end": 1}, "`roi_start`"),
        (fn.resize_crop_mirror, {"size": 8, "max_size": (9, 9, 9)}, "`max_size`"),
        (fn.gaussian_blur, {"window_size": 4}, "must be odd"),
        (fn.gaussian_blur, {"sigma": (1, 1, 1)}, "`sigma` needs one number"),
        (fn.laplacian, {"window_size": 4}, "must be odd"),
    ],
)
def test_a_constant_that_cannot_suit_the_input_fails_the_build(function, arguments, message):
    def graph():
        return function(fn.decoders.image(fn.readers.file(files=[__file__])[0]), **arguments)

    with pytest.raises(RuntimeError, match=message):
        make_pipeline(graph, 1).build()


def test_an_iterator_explains_wrong_arguments():
    @pipeline_def(batch_size=1)
    def training():
        return 1

    with pytest.raises(TypeError, match="call training to get one"):
        _DaliBaseIterator(training)
    with pytest.raises(TypeError, match="reader_name"):
        _DaliBaseIterator(training(), "Reader")
