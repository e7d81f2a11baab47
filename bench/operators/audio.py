"""Decoding, resampling and the steps from a signal to speech features."""

import io
import wave

import numpy as np

from bench.operators import case

RATE = 16000
SECONDS = (4, 8, 12, 15)
STEP = 160


def _signals(bench):
    return [bench.rng.normal(0, 0.1, seconds * RATE).astype(np.float32) for seconds in SECONDS]


def _features(bench, rows):
    shapes = [(rows, seconds * RATE // STEP + 1) for seconds in SECONDS]
    return bench.feed([bench.rng.random(shape, np.float32) for shape in shapes], "ft")


def _wav(signal):
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, RATE, len(signal), "NONE", ""))
        writer.writeframes((signal * 2**15).astype("<i2").tobytes())
    return np.frombuffer(file.getvalue(), np.uint8)


@case(operator="decoders.audio", devices=("cpu",))
def decode_wav(bench):
    return bench.fn.decoders.audio(bench.feed(list(map(_wav, _signals(bench)))), downmix=True)


@case
def audio_resample(bench):
    return bench.fn.audio_resample(bench.feed(_signals(bench)), scale=bench.uniform(0.85, 1.15))


@case
def nonsilent_region(bench):
    return bench.fn.nonsilent_region(bench.feed([np.pad(s, RATE // 2) for s in _signals(bench)]))


@case
def preemphasis_filter(bench):
    return bench.fn.preemphasis_filter(bench.feed(_signals(bench)))


@case
def spectrogram(bench):
    signals = bench.feed(_signals(bench))
    return bench.fn.spectrogram(signals, nfft=512, window_length=320, window_step=STEP)


@case(operator="spectrogram")
def spectrogram_400(bench):
    return bench.fn.spectrogram(bench.feed(_signals(bench)), window_length=400, window_step=STEP)


@case(devices=("cpu",))
def power_spectrum(bench):
    return bench.fn.power_spectrum(bench.feed([bench.rng.random((400, 512), np.float32)]))


@case
def mel_filter_bank(bench):
    return bench.fn.mel_filter_bank(_features(bench, 257), sample_rate=RATE, nfilter=80)


@case
def to_decibels(bench):
    return bench.fn.to_decibels(_features(bench, 80), cutoff_db=-80)


@case
def mfcc(bench):
    return bench.fn.mfcc(_features(bench, 80))
