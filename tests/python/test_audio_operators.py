"""The audio operators against NumPy, at their edges, and with bad arguments."""

import json

import numpy as np
import pytest

from bench.speech.__main__ import main as run_benchmark
from headrace import fn
from support import run_op

RNG = np.random.default_rng(0)


def noise(*shape):
    return RNG.uniform(-1, 1, shape).astype(np.float32)


def test_spectra_of_any_length(device):
    """There are more lengths than the operator keeps tables for."""
    lengths = [1, 2, 3, 7, 14, 45, 400, 401, 1022, 2049, 4096, 4100, 10007]
    signals = [noise(length) for length in lengths]
    for signal, power in zip(signals, run_op(fn.power_spectrum, signals, device=device)):
        expected = np.abs(np.fft.rfft(signal.astype(float))) ** 2
        np.testing.assert_allclose(power, expected, rtol=0, atol=3e-6 * expected.max())


@pytest.mark.parametrize("axis", [0, -2, -1])
@pytest.mark.parametrize("nfft", [4, 30])
def test_spectra_along_any_axis(device, axis, nfft):
    values = noise(6, 3, 11, 9)
    arguments = {"axis": axis, "nfft": nfft, "power": 1}
    [magnitudes] = run_op(fn.power_spectrum, [values], device=device, **arguments)
    np.testing.assert_allclose(magnitudes, np.abs(np.fft.rfft(values, nfft, axis)), atol=1e-5)


def test_a_frame_is_not_touched_by_its_neighbours(device):
    signal = np.zeros(40 * 30, np.float32)
    signal[5 * 30], signal[20 * 30 + 9] = np.nan, 1e15
    arguments = {"window_length": 30, "window_step": 30, "center_windows": False}
    [power] = run_op(fn.spectrogram, [signal], device=device, **arguments)
    assert np.flatnonzero(power.any(axis=0)).tolist() == [5, 20]


def test_a_signal_may_have_axes_of_one():
    signal = noise(700)
    flat, column = (run_op(fn.spectrogram, [each])[0] for each in (signal, signal[:, None]))
    np.testing.assert_array_equal(flat, column)


@pytest.mark.parametrize(
    ("function", "shape", "arguments", "expected"),
    [
        (fn.audio_resample, (0, 2), {"scale": 2.0}, (0, 2)),
        (fn.audio_resample, (9, 0), {"scale": 2.0}, (18, 0)),
        (fn.audio_resample, (9,), {"scale": 0.0}, (0,)),
        (fn.audio_resample, (9,), {"scale": 1e-30}, (1,)),
        (fn.preemphasis_filter, (0,), {"border": "reflect"}, (0,)),
        (fn.power_spectrum, (8, 0), {"axis": 0}, (5, 0)),
        (fn.mel_filter_bank, (9, 0), {}, (128, 0)),
        (fn.to_decibels, (0, 3), {}, (0, 3)),
        (fn.mfcc, (30, 0), {}, (20, 0)),
    ],
)
def test_empty_samples(device, function, shape, arguments, expected):
    assert run_op(function, [noise(*shape)], device=device, **arguments)[0].shape == expected


def test_silence(device):
    burst = np.pad(np.ones(10, np.float32), (20000, 9000))
    signals = [burst, burst[:0], burst[:100], burst * 1e-4]
    arguments = {"window_length": 5, "reference_power": 1.0}
    regions = run_op(fn.nonsilent_region, signals, device=device, **arguments)
    assert np.transpose(regions).tolist() == [[19996, 18], [0, 0], [0, 0], [0, 0]]


def test_decibels_of_special_values(device):
    values = np.float32([0, -1, np.nan, 1e-40, 100, np.inf])
    arguments = {"reference": 1.0, "cutoff_db": -420.0}
    [decibels] = run_op(fn.to_decibels, [values], device=device, **arguments)
    np.testing.assert_allclose(decibels, [-420, -420, -420, -400, 20, np.inf], rtol=1e-5)


@pytest.mark.parametrize(
    ("function", "sample", "arguments", "cause"),
    [
        (fn.spectrogram, noise(0), {}, "too few for a window"),
        (fn.spectrogram, noise(99), {"center_windows": False}, "too few for a window"),
        (fn.spectrogram, noise(99, 2), {}, "downmix first"),
        (fn.spectrogram, np.int16([1]), {}, "takes float32"),
        (fn.spectrogram, noise(99), {"nfft": 400}, "less than window_length"),
        (fn.spectrogram, noise(99), {"window_fn": [1.0, 1.0]}, "has 2 weights"),
        (fn.power_spectrum, noise(0), {}, "the axis has 0"),
        (fn.power_spectrum, noise(9), {"axis": 1}, "axis"),
        (fn.mel_filter_bank, noise(9, 9), {"freq_low": 3e4}, "freq_low < freq_high"),
        (fn.mel_filter_bank, noise(), {}, "axis of frequencies"),
        (fn.mfcc, noise(9, 9), {"dct_type": 1, "normalize": True}, "cannot be normalized"),
        (fn.mfcc, noise(1, 9), {"dct_type": 1}, "two values or more"),
        (fn.audio_resample, noise(9), {"in_rate": 8.0}, "give in_rate with out_rate"),
        (fn.audio_resample, noise(9), {"in_rate": 0.0, "out_rate": 1.0}, "cannot resample"),
        (fn.audio_resample, noise(9), {"scale": 1e30}, "too much"),
        (fn.audio_resample, noise(0), {"out_length": 3}, "empty signal"),
        (fn.nonsilent_region, noise(9, 2), {}, "one axis"),
    ],
)
def test_mistakes_get_their_cause(function, sample, arguments, cause):
    with pytest.raises(Exception, match=cause):
        run_op(function, [sample], **arguments)


def test_the_speech_benchmark_runs(tmp_path):
    path = tmp_path / "results.json"
    options = "--devices cpu --threads 1 --batch-size 1 --files 2 --seconds 0 --json"
    assert run_benchmark([*options.split(), str(path)]) == 0
    results = [row["headrace"] for row in json.loads(path.read_text())["results"]]
    assert [min(result.keys() & {"rate", "host_mib"}) for result in results] == [
        *["rate"] * 3,
        *["host_mib"] * 2,
    ]
