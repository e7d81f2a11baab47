import numpy as np
import pytest
from PIL import Image

from headrace import types
from support.reading import assert_same_arrays, read_arrays, reader_pipeline, write_streams


@pytest.mark.parametrize("ending", ["png", "jpg"])
def test_sequences_stay_within_their_stream(tmp_path, ending):
    streams = write_streams(tmp_path, {"a-b": 6, "a": 8, "short": 4}, ending)
    found = read_arrays(
        "readers.sequence", file_root=str(tmp_path), sequence_length=3, step=3, stride=2
    )
    expected = [streams["a-b"][0:5:2], streams["a"][0:5:2], streams["a"][3:8:2]]
    assert_same_arrays(found, [[frames] for frames in expected])


def test_layout_and_colour(tmp_path):
    frames = write_streams(tmp_path, {"a": 2})["a"]
    (batch,) = reader_pipeline(
        "readers.sequence", file_root=str(tmp_path), sequence_length=2, image_type=types.BGR
    ).run()
    assert (batch.layout(), batch[0].source_info()) == ("FHWC", "a/000.png")
    np.testing.assert_array_equal(batch[0], frames[..., ::-1])


def test_faults_name_the_frame(tmp_path):
    def read(length):
        return read_arrays("readers.sequence", file_root=str(tmp_path), sequence_length=length)

    write_streams(tmp_path, {"a": 2})
    with pytest.raises(RuntimeError, match="has the 3 frames"):
        read(3)
    Image.new("RGB", (5, 5)).save(tmp_path / "a/001.png")
    with pytest.raises(RuntimeError, match=r"frame 1 \(a/001\.png\): it has the shape \(5, 5, 3\)"):
        read(2)
    (tmp_path / "a/001.png").write_bytes(b"<html>")
    with pytest.raises(RuntimeError, match=r"frame 1 \(a/001\.png\): .*not an image"):
        read(2)
