"""decoders.audio, on files as users have them."""

import struct

import numpy as np
import pytest

from headrace import fn, types
from support import PerSample, run_op
from support.audio import RATE, decoded_by_ffmpeg, encode, needs_ffmpeg, voice, wav_bytes

LOSSY = 2e-4  # between two decoders of one stream
ROUNDING = 1e-6  # the library may be of another release than the command

# A name, FFmpeg's options, the channels, and how near FFmpeg's own decoding ours must be.
FILES = [
    ("u8.wav", "-c:a pcm_u8", 1, 0),
    ("s24.wav", "-c:a pcm_s24le -af volume=0.7", 2, 0),
    ("s32.wav", "-c:a pcm_s32le -af volume=0.7", 1, 0),
    ("f32.wav", "-c:a pcm_f32le", 1, 0),
    ("f64.wav", "-c:a pcm_f64le", 1, 0),
    ("mulaw.wav", "-c:a pcm_mulaw", 1, 0),
    ("extensible.wav", "", 6, 0),
    ("rf64.wav", "-rf64 always", 1, 0),
    ("unknown_length.wav", "-f wav pipe:", 1, 0),
    ("s16.flac", "", 2, 0),
    ("high_order.flac", "-compression_level 12 -min_prediction_order 20", 2, 0),
    ("left_side.flac", "-ch_mode left_side -frame_size 1001", 2, 0),
    ("right_side.flac", "-ch_mode right_side -lpc_type fixed", 2, 0),
    ("mid_side.flac", "-ch_mode mid_side -af volume=3.5 -sample_fmt s16", 2, 0),
    ("s24.flac", "-sample_fmt s32 -af volume=0.7", 1, 0),
    ("unknown_length.flac", "-f flac pipe:", 1, 0),
    ("vorbis.ogg", "-c:a libvorbis", 2, LOSSY),
    ("constant.mp3", "", 1, LOSSY),
    ("variable.mp3", "-q:a 4", 2, LOSSY),
    ("piped.mp3", "-q:a 4 -f mp3 pipe:", 1, LOSSY),
    ("aac.m4a", "", 2, ROUNDING),
    ("alac.m4a", "-c:a alac", 2, 0),
    ("adts.aac", "", 1, ROUNDING),
    ("opus.webm", "-c:a libopus -ar 48000", 1, ROUNDING),  # releases trim other rates differently
    ("flac_named.wav", "-f flac", 1, 0),
]


def decode(data, **arguments):
    signals, rates = run_op(fn.decoders.audio, [np.frombuffer(data, np.uint8)], **arguments)
    return signals[0], rates[0]


@needs_ffmpeg
@pytest.mark.parametrize(
    ("name", "options", "channels", "within"), FILES, ids=[f[0] for f in FILES]
)
def test_gives_the_samples_of_ffmpeg(tmp_path, name, options, channels, within):
    source = voice(1.5, channels)
    path = encode(tmp_path / name, source, options)
    signal, rate = decode(path.read_bytes())
    assert rate == (48000 if "opus" in name else RATE)
    expected = decoded_by_ffmpeg(path, channels)
    if name == "aac.m4a" and len(signal) == len(source):  # FFmpeg 9 drops the last frame's padding
        expected = expected[: len(source)]
    np.testing.assert_allclose(signal, expected, rtol=0, atol=within)


@needs_ffmpeg
def test_an_mp3_is_read_to_its_end_whatever_its_first_frames_suggest(tmp_path):
    loud_then_silent = np.pad(voice(), [(0, 4 * RATE), (0, 0)])
    path = encode(tmp_path / "a.mp3", loud_then_silent, "-q:a 0 -f mp3 pipe:")
    np.testing.assert_allclose(decode(path.read_bytes())[0], decoded_by_ffmpeg(path), atol=LOSSY)


@needs_ffmpeg
def test_opus_has_the_rate_of_its_source_unless_its_own_is_asked_for(tmp_path):
    path = encode(tmp_path / "a.opus", voice(), "-b:a 96k")
    signal, rate = decode(path.read_bytes())
    assert (signal.shape, rate) == ((RATE, 1), RATE)
    signal, rate = decode(path.read_bytes(), sample_rate=48000)
    assert rate == 48000
    np.testing.assert_allclose(signal, decoded_by_ffmpeg(path), atol=LOSSY)


@needs_ffmpeg
def test_a_flac_of_silence_outgrows_its_first_buffer(tmp_path):
    signal = np.concatenate([np.zeros((60 * RATE, 1), np.int16), voice(0.01)])
    data = encode(tmp_path / "a.flac", signal, "-metadata_header_padding 0").read_bytes()
    np.testing.assert_array_equal(decode(data, dtype=types.INT16)[0], signal)


def test_a_big_endian_wav():
    signal = voice(0.1)
    header = struct.Struct("<4sI8sIHHIIHH4sI")
    fields = header.unpack_from(wav_bytes(signal))
    data = struct.pack(f">{header.format[1:]}", b"RIFX", *fields[1:]) + signal.byteswap().tobytes()
    np.testing.assert_array_equal(decode(data, dtype=types.INT16)[0], signal)


def test_types():
    signal = voice(0.1, 2)
    data = wav_bytes(signal)
    np.testing.assert_array_equal(decode(data)[0], signal / np.float32(2**15))
    np.testing.assert_array_equal(decode(data, dtype=types.INT16)[0], signal)
    np.testing.assert_array_equal(decode(data, dtype=types.INT32)[0], signal.astype(int) << 16)
    with pytest.raises(Exception, match="int16, int32 or float32, not uint8"):
        decode(data, dtype=types.UINT8)


@needs_ffmpeg
@pytest.mark.parametrize("codec", ["pcm_f32le", "pcm_s24le"])
def test_deeper_files_give_int16(tmp_path, codec):
    data = encode(tmp_path / "a.wav", voice(0.1), f"-c:a {codec}").read_bytes()
    np.testing.assert_allclose(decode(data, dtype=types.INT16)[0], voice(0.1), atol=1)


@pytest.mark.parametrize("channels", [1, 2, 5])
def test_downmixing_gives_the_mean(channels):
    signal = voice(0.1, channels)
    mixed, _ = decode(wav_bytes(signal), downmix=True)
    np.testing.assert_allclose(mixed, signal.mean(axis=1) / 2**15, atol=1e-7)


def test_each_sample_may_have_its_own_rate():
    def tone(rate):
        return 0.5 * np.sin(2 * np.pi * 300 * np.arange(rate // 5) / rate)

    data = np.frombuffer(wav_bytes(np.round(tone(RATE) * 2**15)[:, None]), np.uint8)
    wanted = [8000, RATE, 22050]
    signals, rates = run_op(
        fn.decoders.audio, [data] * 3, downmix=True, sample_rate=PerSample(map(float, wanted))
    )
    assert rates == wanted
    for signal, rate in zip(signals, wanted):
        np.testing.assert_allclose(signal[50:-50], tone(rate)[50:-50], atol=1e-3)


@pytest.mark.parametrize("sample_rate", [0, 8000])
def test_a_wav_may_have_no_samples(sample_rate):
    assert decode(wav_bytes(voice(0, 2)), sample_rate=sample_rate)[0].shape == (0, 2)


def test_a_wav_that_is_cut_short_gives_what_it_has():
    signal = voice(0.1)
    decoded, _ = decode(wav_bytes(signal)[:-201], dtype=types.INT16)
    np.testing.assert_array_equal(decoded, signal[:-101])


@needs_ffmpeg
@pytest.mark.parametrize(
    ("name", "options"),
    [("a.flac", ""), ("a.flac", "-f flac pipe:"), ("a.m4a", ""), ("a.m4a", "-movflags faststart")],
)
def test_a_compressed_file_that_is_cut_short_is_bad(tmp_path, name, options):
    data = encode(tmp_path / name, voice(2), options).read_bytes()
    with pytest.raises(Exception, match=r"cut short|damaged"):
        decode(data[: len(data) // 2])


@needs_ffmpeg
@pytest.mark.parametrize(("byte", "message"), [(21, "past the limit"), (22, "cut short")])
def test_a_flac_that_claims_hours_or_months_of_audio_is_bad(tmp_path, byte, message):
    data = bytearray(encode(tmp_path / "a.flac", voice(0.1)).read_bytes())
    data[byte] |= 0x0F  # high bits of the count of samples
    with pytest.raises(Exception, match=message):
        decode(bytes(data))


@pytest.mark.parametrize(
    ("data", "cause"), [(b"", "empty"), (b"<html>Not Found</html>", "not (audio|a .*media file)")]
)
def test_other_bytes_are_bad(data, cause):
    with pytest.raises(Exception, match=cause):
        decode(data)


@needs_ffmpeg
@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.ogg", "a.opus", "a.mp3", "a.m4a"])
def test_damage_gives_a_signal_or_a_message(tmp_path, name):
    clean = np.fromfile(encode(tmp_path / name, voice(0.3)), np.uint8)
    rng = np.random.default_rng(0)
    for _ in range(12):
        data = clean.copy()
        data[rng.integers(0, rng.choice([80, len(data)]), 3)] = rng.integers(0, 256, 3)
        try:
            assert decode(data.tobytes())[0].ndim == 2
        except RuntimeError as error:
            assert "decoders.audio" in str(error)


@needs_ffmpeg
def test_public_files(shared_data):
    folders = ("flac-testbench", "speech-flac", "speech-ogg")
    paths = [path for folder in folders for path in (shared_data / "formats" / folder).iterdir()]
    assert paths
    for path in paths:
        signal, _ = decode(path.read_bytes())
        expected = decoded_by_ffmpeg(path, signal.shape[1])
        within = LOSSY if path.suffix == ".ogg" else 0
        np.testing.assert_allclose(signal, expected, rtol=0, atol=within, err_msg=path.name)
