"""Decoding, NeMo manifests and a whole speech pipeline, beside DALI."""

import numpy as np
import nvidia.dali
import pytest

import headrace
from support import to_arrays
from support.agreement import CLOSE, assert_outputs_agree, assert_samples_agree
from support.audio import encode, needs_ffmpeg, voice, wav_bytes, write_manifest
from support.calls import Call
from support.reading import reader_pipeline

PROCESSING = [{}, {"downmix": True}, {"sample_rate": 11025.0, "quality": 20.0}]
PROCESSING.append({"downmix": True, "sample_rate": 16000.0})


def assert_call_agrees(call):
    assert_outputs_agree(call.run(headrace, "cpu"), call.run(nvidia.dali, "cpu"), CLOSE)


@needs_ffmpeg
@pytest.mark.parametrize("ending", ["wav", "flac", "ogg", "opus", "mp3"])
def test_decoder(tmp_path, ending):
    signals = {22050: voice(0.5, 2), 16000: voice(0.3)}
    paths = [encode(tmp_path / f"{r}.{ending}", signal, rate=r) for r, signal in signals.items()]
    files = [np.fromfile(path, np.uint8) for path in paths]
    for arguments in PROCESSING:
        for dtype in (np.float32, np.int16, np.int32):
            assert_call_agrees(Call("decoders.audio", files, dtype=dtype, **arguments))


@pytest.mark.parametrize(
    "arguments",
    [
        *PROCESSING,
        {"downmix": False, "read_text": False},
        {"min_duration": 0.3, "read_sample_rate": False},
        {"max_duration": 0.6, "num_shards": 2, "shard_id": 1, "pad_last_batch": True},
    ],
    ids=str,
)
def test_nemo_reader(tmp_path, arguments):
    path = tmp_path / "a.wav"
    path.write_bytes(wav_bytes(voice(1, 2, 22050), 22050))
    parts = [
        {"text": "größer"},
        {"offset": 0.10003, "duration": 0.50003, "text": ""},
        {"offset": 0.5, "duration": 9.0},
        {"offset": 0.25},
        {"duration": 0.2, "text": "two words"},
        {"offset": 0.7, "duration": 0.3},
    ]
    manifest = write_manifest(tmp_path / "m.json", [{"audio_filepath": path, **p} for p in parts])
    ours, theirs = (
        reader_pipeline(
            "readers.nemo_asr",
            3,
            library=library,
            manifest_filepaths=[manifest],
            read_idxs=True,
            **arguments,
        )
        for library in (headrace, nvidia.dali)
    )
    assert ours.reader_meta("Reader") == theirs.reader_meta("Reader")
    for _ in range(5):
        for one, other in zip(ours.run(), theirs.run()):
            assert_samples_agree(to_arrays(one), to_arrays(other), CLOSE)


def log_mel(package, files):
    fn = package.fn
    signal, _ = fn.decoders.audio(files, downmix=True, sample_rate=16000.0)
    begin, length = fn.nonsilent_region(signal, cutoff_db=-30.0)
    signal = fn.preemphasis_filter(fn.slice(signal, begin, length, axes=[0]))
    power = fn.spectrogram(signal, nfft=512, window_length=400, window_step=160)
    bands = fn.mel_filter_bank(power, sample_rate=16000.0, nfilter=80)
    decibels = fn.to_decibels(bands, cutoff_db=-80.0)
    return decibels, fn.mfcc(decibels)


def test_speech_pipeline(shared_data):
    paths = sorted(path for path in shared_data.glob("formats/speech-*/**/*") if path.is_file())
    assert_call_agrees(Call(log_mel, [np.fromfile(path, np.uint8) for path in paths]))
