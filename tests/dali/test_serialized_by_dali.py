"""Pipelines that DALI serializes, loaded by Headrace."""

import io
import itertools
import types

import numpy as np
import nvidia.dali as dali
import pytest
from nvidia.dali import fn, tfrecord
from PIL import Image

import headrace
from headrace import _names
from support import agreement, to_arrays
from support.calls import Output
from support.conformance import all_cases
from support.containers import example, write_tfrecord

CPU_CASES = [case for case in all_cases() if case.dali_device == "cpu"]
SEEDS_OF_A_CASE = 2
IMAGES = [np.arange(h * 15, dtype=np.uint8).reshape(h, 5, 3) for h in (4, 6, 7, 5)]
NUMBERS = np.int32([0, 1, 2, 3])


def define(function, **settings):
    settings = {"batch_size": 4, "num_threads": 1, "prefetch_queue_depth": 1, **settings}
    return dali.pipeline_def(function, device_id=None, **settings)()


def load(pipeline, **settings):
    return headrace.Pipeline.deserialize(pipeline.serialize(), **settings)


def outputs_of(pipeline, inputs):
    for name, data in inputs.items():
        pipeline.feed_input(name, data)
    return [Output(to_arrays(batch), batch.layout()) for batch in pipeline.run()]


def assert_runs_alike(pipeline, tolerance=agreement.EXACT, **inputs):
    ours = load(pipeline)
    pipeline.build()
    agreement.assert_outputs_agree(
        *(outputs_of(each, inputs) for each in (ours, pipeline)), tolerance
    )


def with_named_sources(package, inputs):
    """The package, with external sources that leave their data in `inputs`, to be fed by name."""

    def external_source(source, layout):
        name = f"input{len(inputs)}"
        inputs[name] = source()
        return package.fn.external_source(name=name, layout=layout)

    class Overlay(types.SimpleNamespace):
        def __getattr__(self, name):
            return getattr(self.base, name)

    return Overlay(base=package, fn=Overlay(base=package.fn, external_source=external_source))


@pytest.mark.parametrize("case", CPU_CASES, ids=lambda case: case.name)
def test_a_case_gives_what_its_own_source_gives(case):
    """test_conformance_with_dali.py compares the latter with DALI."""
    for seed, call in itertools.islice(case.calls(), SEEDS_OF_A_CASE):
        inputs = {}
        with agreement.naming(seed, call):
            pipeline, _ = call._define(with_named_sources(dali, inputs), "cpu")
            loaded = load(pipeline)
            used = {name: inputs[name] for name in loaded._input_names()}
            expected = call.run(headrace, "cpu")
            agreement.assert_outputs_agree(outputs_of(loaded, used), expected, agreement.EXACT)


def test_settings_and_declarations():
    def graph():
        return fn.external_source(name="x", dtype=dali.types.UINT8, ndim=3, no_copy=True)

    settings = {"num_threads": 3, "seed": 77, "prefetch_queue_depth": 5}
    ours = load(define(graph, output_dtype=dali.types.UINT8, output_ndim=3, **settings))
    assert {name: getattr(ours, name) for name in settings} == settings
    assert (ours.max_batch_size, ours.device_id) == (4, None)
    assert (ours.output_dtype(), ours.output_ndim()) == ([headrace.types.UINT8], [3])
    with pytest.raises((TypeError, RuntimeError), match="UINT8"):
        ours.run(x=np.zeros((4, 1, 1, 1), np.float32))
    assert load(define(graph), batch_size=9).max_batch_size == 9


def test_constants_expressions_and_subscripts():
    def graph():
        x, n = fn.external_source(name="x", layout="HWC"), fn.external_source(name="n")
        return (
            dali.math.clamp(x * 2.5 + np.float32([1, 2, 3]), 9, dali.types.Constant(70).uint8()),
            -(x + True) // (n + 1),
            x[1:, ::-1, n // 2],
            x[:, dali.newaxis],
            x.shape(),
            dali.types.Constant(np.float32(1.5), device="cpu"),
            dali.types.Constant(np.int16([[1, -2]]), layout="AB"),
            fn.crop_mirror_normalize(x, mean=np.float32([1, 2, 3]), mirror=n & 1),
        )

    assert_runs_alike(define(graph), x=IMAGES, n=NUMBERS)


def test_conditionals():
    def graph():
        x, n = fn.external_source(name="x", layout="HWC"), fn.external_source(name="n")
        if n > 0 and not n == 2:  # noqa: SIM201
            if n == 1 or n > 7:
                y, code = fn.flip(x, vertical=n), dali.types.Constant(np.int32([1]))
            else:
                y, code = x[1:], dali.types.Constant(np.int32([2, 3]))
        else:
            y, code = x, fn.stack(n, n, n)
        return y, code, not n

    assert_runs_alike(define(graph, enable_conditionals=True), x=IMAGES, n=NUMBERS)


def test_repeat_last():
    ours = load(define(lambda: fn.external_source(name="n", repeat_last=True) + 1))
    assert [ours.run(**fed)[0].as_array().tolist() for fed in ({"n": NUMBERS}, {})] == [
        [1, 2, 3, 4]
    ] * 2


def test_a_list_of_inputs_is_cropped_alike():
    def graph():
        x = fn.external_source(name="x", layout="HWC")
        return tuple(fn.random_resized_crop([x, fn.copy(x)], size=4, random_area=(0.1, 0.5)))

    theirs = define(graph)
    for pipeline in (load(theirs), theirs):
        first, second = pipeline.run(x=IMAGES)
        assert np.array_equal(first.as_array(), second.as_array())


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_reader_and_a_decoder_by_their_old_names(tmp_path):
    for index, image in enumerate(IMAGES):
        Image.fromarray(image).save(tmp_path / f"{index}.png")

    def graph():
        files = [f"{index}.png" for index in range(4)]
        encoded, labels = fn.file_reader(
            file_root=str(tmp_path), files=files, labels=[5, -6, 7, 8], name="Reader"
        )
        return fn.image_decoder(encoded), labels

    assert_runs_alike(define(graph))
    assert load(define(graph)).epoch_size("Reader") == 4


def test_tfrecord_features(tmp_path):
    records = [example(text=b"ab", pair=[n, -n], many=[0.5] * n, one=[n]) for n in range(1, 4)]
    records.append(example(many=[1.5]))
    path = write_tfrecord(tmp_path / "data.tfrecord", records)
    sizes = [len(record) + 16 for record in records]
    lines = zip(itertools.accumulate([0, *sizes]), sizes)
    (tmp_path / "index").write_text("".join(f"{start} {size}\n" for start, size in lines))

    def graph():
        features = {
            "text": tfrecord.FixedLenFeature((), tfrecord.string, "none"),
            "pair": tfrecord.FixedLenFeature([2, 1], tfrecord.int64, -7),
            "many": tfrecord.VarLenFeature(tfrecord.float32, 0.0),
            "one": tfrecord.FixedLenFeature((), tfrecord.int64, 9),
            "absent": tfrecord.FixedLenFeature([1], tfrecord.float32, 2.5),
        }
        read = fn.readers.tfrecord(path=path, index_path=str(tmp_path / "index"), features=features)
        return tuple(read.values())

    text, pair, many, one, absent = (
        [sample.tolist() for sample in to_arrays(batch)] for batch in load(define(graph)).run()
    )
    assert list(map(bytes, text)) == [b"ab"] * 3 + [b"none"]
    assert pair == [[[1], [-1]], [[2], [-2]], [[3], [-3]], [[-7], [-7]]]
    assert many == [[0.5], [0.5] * 2, [0.5] * 3, [1.5]]
    assert (one, absent) == ([1, 2, 3, 9], [[2.5]] * 4)


def test_data_moves_between_devices(gpu):
    def graph():
        images = fn.decoders.image(fn.external_source(name="files"), device="mixed")
        return fn.flip(images).cpu(), images, fn.external_source(name="n").gpu()

    encoded = io.BytesIO()
    Image.fromarray(IMAGES[0]).save(encoded, "png")
    files = [np.frombuffer(encoded.getvalue(), np.uint8)]
    outputs = load(define(graph)).run(files=files, n=NUMBERS[:1])
    assert [type(each).__name__[-3:] for each in outputs] == ["CPU", "GPU", "GPU"]
    assert np.array_equal(outputs[0].at(0), IMAGES[0][:, ::-1])


def with_schema(schema):
    """A pipeline of one operator, which DALI's Python layer need not offer."""
    pipeline = dali.backend.Pipeline(dali.backend._PipelineParams(max_batch_size=4, num_threads=1))
    source = dali.backend.OpSpec("ExternalSource").AddArg("device", "cpu").AddOutput("x", "cpu")
    pipeline.AddOperator(source, "x")
    spec = dali.backend.OpSpec(schema).AddArg("device", "cpu")
    pipeline.AddOperator(spec.AddInput("x", "cpu").AddOutput("y", "cpu"), "y")
    pipeline.SetOutputDescs([("y", "cpu", dali.types.NO_TYPE, -1, "")])
    return pipeline.SerializeToProtobuf()


def test_make_contiguous():
    (output,) = headrace.Pipeline.deserialize(with_schema("MakeContiguous")).run(x=NUMBERS)
    assert output.as_array().tolist() == NUMBERS.tolist()


def test_every_operator_is_known_by_its_schema():
    unknown = set()
    template = with_schema("MakeContiguous")
    backend = dali.backend
    for schema in {*backend.RegisteredCPUOps(), *backend.RegisteredGPUOps()}:
        try:
            headrace._native.deserialize(renamed(template, b"MakeContiguous", schema.encode()))
        except (KeyError, RuntimeError) as error:
            if "no such operator" in str(error):
                unknown.add(".".join(map(fn._to_snake_case, schema.split("__"))))
    unknown.remove("experimental.inputs.video")  # which is written in Python
    assert {_names.OLD_NAMES.get(name, name) for name in unknown} <= set(_names.MISSING_OPERATORS)


def renamed(serialized, old, new):
    """An operator's message starts with its length, in one byte here, and then its schema."""
    start = serialized.index(old)
    length = serialized[start - 3] + len(new) - len(old)
    assert length < 128
    return (
        serialized[: start - 3]
        + bytes([length, 10, len(new)])
        + new
        + serialized[start + len(old) :]
    )


def test_an_unknown_operator_is_named():
    serialized = renamed(with_schema("MakeContiguous"), b"MakeContiguous", b"custom__Warp")
    with pytest.raises(KeyError, match="custom__Warp: Headrace has no such operator"):
        headrace.Pipeline.deserialize(serialized)


def test_damage_never_crashes_and_no_output_is_lost():
    def graph():
        x = fn.external_source(name="x")
        return fn.resize(x, size=(2, 3)), fn.flip(x, vertical=fn.random.coin_flip())

    serialized = define(graph).serialize()
    cut = [serialized[:size] for size in range(len(serialized))]
    changed = [
        serialized[:at] + bytes([byte ^ change]) + serialized[at + 1 :]
        for at, byte in enumerate(serialized)
        for change in (0x01, 0x08, 0x80)
    ]

    def count_outputs(damaged):
        try:
            return len(headrace._native.deserialize(damaged)[1])
        except (KeyError, RuntimeError, UnicodeDecodeError):
            return None

    assert set(map(count_outputs, cut)) == {None, 2}
    assert set(map(count_outputs, changed)) <= {None, 1, 2}
