"""examples/speech.py gives the features of transformers' extractor, and the same transcripts."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from headrace import fn
from support import run_op
from support.audio import RATE, voice, wav_bytes

transformers = pytest.importorskip("transformers")

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "speech.py"))
MODEL = "openai/whisper-tiny"


def features_of(paths, device="cpu"):
    return np.concatenate(list(EXAMPLE["feature_batches"](list(map(str, paths)), device == "gpu")))


def reference_features(paths):
    files = [np.fromfile(path, np.uint8) for path in paths]
    signals, _ = run_op(fn.decoders.audio, files, downmix=True, sample_rate=RATE)
    extractor = transformers.WhisperFeatureExtractor()
    return extractor(signals, sampling_rate=RATE, return_tensors="np").input_features


@pytest.fixture
def speech(shared_data):
    return sorted(path for path in shared_data.glob("formats/speech-*/**/*") if path.is_file())


def test_features_of_short_and_long_signals(tmp_path, device):
    paths = [tmp_path / "short.wav", tmp_path / "long.wav"]
    for path, seconds in zip(paths, (0.7, 31)):
        path.write_bytes(wav_bytes(voice(seconds)))
    ours = features_of(paths, device)
    np.testing.assert_allclose(ours, reference_features(paths), rtol=0, atol=1e-3)


def test_features_of_speech(speech):
    np.testing.assert_allclose(features_of(speech), reference_features(speech), rtol=0, atol=1e-3)


def test_transcripts(speech):
    try:
        transcribe = EXAMPLE["transcriber"](MODEL)
    except OSError as error:
        pytest.skip(f"{MODEL} cannot be fetched: {error}")
    paths = [path for path in speech if path.suffix == ".flac"]
    [text] = transcribe(features_of(paths))
    assert [text] == transcribe(reference_features(paths))
    assert "if the reader will excuse me" in text.lower()
