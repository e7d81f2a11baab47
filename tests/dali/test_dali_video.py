"""The video operators beside DALI's, on the CPU, which is where DALI has the experimental ones."""

import numpy as np
import pytest

import headrace
from support import videos

dali = pytest.importorskip("nvidia.dali")

PAD_MODES = ["constant", "edge", "symmetric", "reflect"]


def run(library, define, batch_size=1, fed=None):
    """Each sample's outputs, for a reader's epoch or else for one run."""
    pipeline = library.Pipeline(batch_size, 1, None, prefetch_queue_depth=1)
    with pipeline:
        outputs = define(library.fn)
        pipeline.set_outputs(*(outputs if isinstance(outputs, list) else [outputs]))
    pipeline.build()
    if fed is not None:
        pipeline.feed_input("video", [fed])
    samples = []
    for _ in range(pipeline.epoch_size().get("reader", 1)):
        samples += zip(*map(videos.as_arrays, pipeline.run()))
    return samples


def compare(define, **options):
    ours, theirs = (run(library, define, **options) for library in (headrace, dali))
    assert len(ours) == len(theirs)
    for (our_clip, *our_notes), (their_clip, *their_notes) in zip(ours, theirs):
        assert our_clip.shape == their_clip.shape
        assert videos.numbers_of(our_clip) == videos.numbers_of(their_clip)
        # DALI interpolates chroma, which shows at the edges between colours.
        assert np.percentile(np.abs(our_clip.astype(int) - their_clip), 85) <= 1
        assert [each.dtype for each in our_notes] == [each.dtype for each in their_notes]
        for our_note, their_note in zip(our_notes, their_notes):
            np.testing.assert_allclose(our_note, their_note, atol=1e-6)


@pytest.fixture
def encoded():
    return np.frombuffer(videos.numbered(), np.uint8).copy()


@pytest.mark.parametrize(
    "arguments",
    [
        {"stride": 7},
        {"start_frame": 35, "end_frame": 44, "stride": 2, "fill_value": [10, 20, 30]},
        *(
            {"start_frame": 33, "sequence_length": 7, "stride": 2, "pad_mode": m}
            for m in ["none", *PAD_MODES]
        ),
        *({"frames": [3, 45, 22, 90], "pad_mode": mode} for mode in PAD_MODES),
    ],
)
def test_the_decoder(encoded, arguments):
    compare(
        lambda fn: fn.experimental.decoders.video(
            fn.external_source(lambda: [encoded]), **arguments
        )
    )


@pytest.mark.parametrize(
    ("bounds", "arguments"),
    [
        ("", {"sequence_length": 4, "stride": 3, "step": 5}),
        *(("", {"sequence_length": 5, "stride": 3, "step": 9, "pad_mode": m}) for m in PAD_MODES),
        *(
            ("0.25 0.75", {"file_list_rounding": r})
            for r in ["start_down_end_up", "start_up_end_down", "all_up", "all_down"]
        ),
        ("-5 -2", {"file_list_format": "frames"}),
        ("3 8", {"file_list_format": "frames", "sequence_length": 4, "pad_mode": "reflect"}),
    ],
)
def test_the_reader(tmp_path, bounds, arguments):
    listed = tmp_path / "list.txt"
    listed.write_text(f"{videos.save_numbered(tmp_path / 'a.mp4')} 3 {bounds}\n")
    arguments = {
        "sequence_length": 1,
        "enable_frame_num": True,
        "enable_timestamps": True,
        **arguments,
    }
    compare(
        lambda fn: fn.experimental.readers.video(name="reader", file_list=str(listed), **arguments)
    )


@pytest.mark.parametrize("policy", ["partial", "pad"])
def test_the_input(encoded, policy):
    arguments = {"name": "video", "sequence_length": 15, "last_sequence_policy": policy}
    compare(lambda fn: fn.experimental.inputs.video(**arguments), batch_size=4, fed=encoded)
