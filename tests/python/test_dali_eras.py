"""The spellings of DALI's earlier versions, and the messages for wrong ones."""

import inspect
import io

import numpy as np
import pytest
from PIL import Image

from headrace import Pipeline, backend, fn, ops, types
from headrace.plugin.base_iterator import LastBatchPolicy, _DaliBaseIterator
from support.pipelines import make_pipeline, reader_pipeline, values, write_numbered_files

IMAGE = np.array([[[1], [2]], [[3], [4]]], np.uint8)


def images():
    return fn.external_source(lambda: [IMAGE], layout="HWC", dtype=types.UINT8)


def test_a_program_of_2019(device):
    file = io.BytesIO()
    Image.new("RGB", (12, 10), (200, 90, 30)).save(file, "PNG")

    class Training(Pipeline):
        def __init__(self):
            super().__init__(2, 1, 0, seed=12)
            self.input = ops.ExternalSource()
            if device == "gpu":
                self.decode = ops.nvJPEGDecoderRandomCrop(
                    device="mixed", use_batched_decode=True, host_memory_padding=140544512
                )
            else:
                self.decode = ops.HostDecoderRandomCrop(output_type=types.RGB)
            self.resize = ops.Resize(device=device, resize_x=1, resize_y=1)
            self.finish = ops.CropMirrorNormalize(
                device=device, output_dtype=types.FLOAT, output_layout=types.NCHW, mean=[10] * 3
            )
            self.coin = ops.CoinFlip(device="support")

        def define_graph(self):
            self.files = self.input()
            return [self.finish(self.resize(self.decode(self.files)), mirror=self.coin())]

        def iter_setup(self):
            self.feed_input(self.files, [np.frombuffer(file.getvalue(), np.uint8)] * 2)

    with pytest.warns(DeprecationWarning) as caught:
        pipeline = Training()
        pipeline.build()
    assert "use headrace.ops.decoders.ImageRandomCrop" in str(caught[0].message)
    pipeline._run()
    assert values(pipeline._share_outputs()[0]) == [190, 80, 20] * 2


def test_compose():
    chain = ops.Compose([ops.Compose([ops.Flip(), ops.Cast(dtype=types.FLOAT)]), lambda x: x / 2])
    (output,) = make_pipeline(lambda: chain(images(), vertical=1), 1).run()
    assert values(output) == [2, 1.5, 1, 0.5]


@pytest.mark.parametrize("preserve", [False, True])
def test_a_node_that_no_output_needs_runs_only_if_preserved(preserve):
    def graph():
        fn.crop(images(), crop=(5, 5), preserve=preserve)  # which fails
        return images()

    pipeline = make_pipeline(graph, 1)
    if preserve:
        with pytest.raises(RuntimeError, match="crop"):
            pipeline.run()
    else:
        assert values(pipeline.run()[0]) == [1, 2, 3, 4]


def test_expected_outputs_are_checked_by_the_build_if_it_can():
    with pytest.raises(RuntimeError, match="3 axes, but its output_ndim is 2"):
        make_pipeline(images, output_ndim=[2]).build()
    with pytest.raises(TypeError, match="output_dtype"):
        Pipeline(output_dtype="float")


def test_no_device_id_means_the_current_gpu(gpu):
    on_gpu, on_host = make_pipeline(lambda: images().gpu()), make_pipeline(images)
    assert on_gpu.run()[0].device_id() == on_gpu.device_id == backend.GetCUDACurrentDevice()
    on_host.build()
    assert on_host.device_id is None


def test_an_iterator_that_was_written_for_dalis_base(tmp_path):
    class Labels(_DaliBaseIterator):
        def __next__(self):
            ((_, labels),) = self._get_outputs()
            self._schedule_runs()
            self._advance_and_check_drop_last()
            cut, left = self._remove_padded()
            return values(labels)[: left[0]] if np.any(cut) else values(labels)

    pipeline = reader_pipeline(write_numbered_files(tmp_path, 5), 3, pad_last_batch=True)
    labels = Labels(pipeline, reader_name="files", last_batch_policy=LastBatchPolicy.PARTIAL)
    assert list(labels) == list(labels) == [[0, 1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("look_up", "message"),
    [
        (lambda: fn.reisze, "did you mean 'resize'"),
        (lambda: ops.CropMirrorNormalise, "did you mean 'CropMirrorNormalize'"),
        (lambda: fn.decoders.imag, "did you mean 'image'"),
        (lambda: fn.image_crop, r"did you mean headrace\.fn\.decoders\.image_crop"),
        (lambda: fn.clahe, r"does not have DALI's headrace\.fn\.clahe yet"),
    ],
)
def test_unknown_operators(look_up, message):
    with pytest.raises(AttributeError, match=message):
        look_up()


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (lambda: fn.flip(images(), vertcal=1), "flip.*'vertcal'; did you mean 'vertical'"),
        (lambda: ops.Flip(vertcal=1), "flip.*'vertcal'; did you mean 'vertical'"),
        (lambda: fn.flip(images(), vertical="up"), "flip: vertical"),
        (lambda: fn.flip("photo.jpg"), "flip: input 0"),
        (lambda: fn.crop(images(), crop_pos_x=2), "crop.*crop_pos_x"),
        (lambda: fn.crop_mirror_normalize(images(), output_layout="XY"), "crop_mirror.*layout"),
    ],
)
def test_a_mistake_is_found_by_the_build_and_names_its_line(graph, message):
    with pytest.raises((KeyError, TypeError, RuntimeError), match=message) as caught:
        make_pipeline(graph).build()
    assert str(caught.value).endswith(f"\n  at {__file__}:{inspect.getsourcelines(graph)[1]}")
