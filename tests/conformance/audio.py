"""Resampling, silence and spectral features."""

import numpy as np

from support.conformance import (
    SAME_INTEGERS,
    Call,
    Input,
    Tolerance,
    argument,
    case,
    coin,
    pick,
    random_input,
    random_values,
    some_of,
)

PCM_TYPES = (np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.float32)
SAME_BUT_FOR_ROUNDING = Tolerance(integer_share=1e-5, share=1e-5)


def _signals(rng, dtype=np.float32, shortest=1, longest=1500, axes="t", **extents):
    within = (-1, 1) if np.dtype(dtype).kind == "f" else None
    return random_input(rng, axes, dtype, within=within, t=(shortest, longest), **extents)


@case(seeds=16)
def audio_resample(rng):
    signals = _signals(rng, pick(rng, np.float32, *PCM_TYPES), axes=pick(rng, "t", "tC"))
    rates = (8000.0, 16000.0, 22050.0, 44100.0, 48000.0)
    in_rate, out_rate = (argument(rng, signals, lambda: pick(rng, *rates)) for _ in range(2))
    ratio = pick(
        rng,
        {"in_rate": in_rate, "out_rate": out_rate},
        {"scale": argument(rng, signals, lambda: rng.uniform(0.2, 2))},
        {"out_length": argument(rng, signals, lambda: np.int64(rng.integers(0, 900)))},
    )
    others = some_of(rng, quality=rng.uniform(0, 100), dtype=pick(rng, *PCM_TYPES))
    return Call("audio_resample", signals, gpu_tolerance=SAME_BUT_FOR_ROUNDING, **ratio, **others)


def _burst(rng, dtype):
    """Noise that swells and fades, between two silences."""
    length = int(rng.integers(1, pick(rng, 300, 12000)))
    swell = rng.uniform(-100, 100, length) * np.hanning(length + 2)[1:-1] ** 2
    return np.pad(swell, rng.integers(0, 3000, 2) * coin(rng, 0.8)).astype(dtype)


@case(seeds=10)
def nonsilent_region(rng):
    dtype = pick(rng, np.float32, np.float32, np.int16, np.int8, np.int32)
    # DALI's running sums of floats are too coarse for a threshold far below the peak.
    cutoff_db = rng.uniform(-25 if dtype == np.float32 else -70, -3)
    arguments = some_of(
        rng,
        window_length=pick(rng, 1, 16, 512),
        reference_power=rng.uniform(100, 9000),
        reset_interval=pick(rng, 2048, 4096),
    )
    signals = [_burst(rng, dtype) for _ in range(4)]
    tolerance = Tolerance(integer_share=0) if dtype == np.float32 else SAME_INTEGERS
    return Call("nonsilent_region", signals, cutoff_db=cutoff_db, tolerance=tolerance, **arguments)


@case(seeds=10)
def preemphasis_filter(rng):
    dtype = pick(rng, np.float32, np.float32, np.int16, np.uint8, np.float64)
    signals = _signals(rng, dtype, shortest=2, longest=3000, axes=pick(rng, "t", "Ct"))
    arguments = some_of(
        rng,
        preemph_coeff=argument(rng, signals, lambda: rng.uniform(0, 1)),
        border=pick(rng, "zero", "clamp", "reflect"),
        dtype=pick(rng, np.int16, np.float64, np.float32),
    )
    return Call("preemphasis_filter", signals, **arguments)


@case(over=[4, 30, 75, 97, 400, 512, 882, 4500], seeds=2)
def spectrogram(rng, nfft):
    length = pick(rng, nfft, int(rng.integers(1, nfft + 1)))
    is_centered = coin(rng, 0.7)
    signals = _signals(rng, shortest=1 if is_centered else length, longest=6 * length)
    arguments = some_of(
        rng,
        power=1,
        layout=pick(rng, "ft", "tf"),
        reflect_padding=coin(rng),
        window_fn=rng.uniform(0, 1, length).tolist(),
    )
    return Call(
        "spectrogram",
        signals,
        nfft=None if length == nfft else nfft,
        window_length=length,
        window_step=int(rng.integers(length // 5 + 1, length + 2)),
        center_windows=is_centered,
        **arguments,
    )


@case(seeds=10)
def power_spectrum(rng):
    rank = pick(rng, 1, 2, 3)
    values = random_input(rng, rank, np.float32, within=(-1, 1), smallest=3, count=3)
    if rank == 3:
        values = Input([np.ascontiguousarray(each[:5, :9]) for each in values])
    arguments = some_of(rng, axis=int(rng.integers(rank)), nfft=pick(rng, 40, 47, 64), power=1)
    return Call("power_spectrum", values, **arguments)


@case(seeds=12)
def mel_filter_bank(rng):
    axes = pick(rng, "ft", "ft", "tf", "Cft", "f")
    spectra = random_input(rng, axes, np.float32, f=pick(rng, 33, 201, 257), t=(1, 70))
    if axes != "tf" and coin(rng):
        spectra.layout = ""
    arguments = some_of(
        rng,
        nfilter=int(rng.integers(1, 90)),
        sample_rate=pick(rng, 16000.0, 22050.0),
        freq_low=rng.uniform(0, 1500),
        freq_high=rng.uniform(2000, 8000),
        normalize=coin(rng),
        mel_formula=pick(rng, "slaney", "htk"),
    )
    return Call("mel_filter_bank", spectra, tolerance=Tolerance(absolute=0), **arguments)


@case(seeds=8)
def to_decibels(rng):
    exponents = random_input(rng, pick(rng, "t", "ft"), np.float32, within=(-30, 5), t=(1, 300))
    powers = [10**each * random_values(rng, each.shape, bool) for each in exponents]
    arguments = some_of(
        rng, multiplier=20.0, reference=rng.uniform(0.1, 9), cutoff_db=rng.uniform(-150, -20)
    )
    return Call("to_decibels", powers, tolerance=Tolerance(share=1e-6, absolute=1e-5), **arguments)


@case(over=[1, 2, 3, 4], seeds=3)
def mfcc(rng, dct_type):
    axes = pick(rng, "ft", "tf", "Cft")
    bands = random_input(rng, axes, np.float32, within=(-80, 0), f=int(rng.integers(2, 81)))
    arguments = some_of(
        rng,
        n_mfcc=int(rng.integers(1, 41)),
        normalize=dct_type > 1,
        lifter=rng.uniform(1, 30),
    )
    return Call("mfcc", bands, dct_type=dct_type, axis=axes.index("f"), **arguments)
