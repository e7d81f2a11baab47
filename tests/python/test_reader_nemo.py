"""readers.nemo_asr."""

import json

import numpy as np
import pytest

import headrace
from headrace import fn, types
from support import to_arrays, web
from support.audio import (
    RATE,
    decoded_by_ffmpeg,
    encode,
    needs_ffmpeg,
    voice,
    wav_bytes,
    write_manifest,
)

SIGNAL = voice(2)[:, 0]
TEXTS = ["größer als", 'a "quoted" \\ word', "", "007", "你好"]


@pytest.fixture
def wav(tmp_path):
    path = tmp_path / "a b é.wav"
    path.write_bytes(wav_bytes(SIGNAL[:, None]))
    return path


def nemo_pipeline(manifests, batch_size=1, settings=None, **arguments):
    with headrace.Pipeline(batch_size, 2, None, seed=1, **(settings or {})) as pipeline:
        outputs = fn.readers.nemo_asr(name="Reader", manifest_filepaths=manifests, **arguments)
        pipeline.set_outputs(*(outputs if isinstance(outputs, list) else [outputs]))
    pipeline.build()
    return pipeline


def read_all(manifests, **arguments):
    """The outputs of each entry."""
    pipeline = nemo_pipeline(manifests, **arguments)
    batches = [pipeline.run() for _ in range(pipeline.epoch_size("Reader"))]
    return [[to_arrays(output)[0] for output in batch] for batch in batches]


def indices(pipeline):
    return [int(index[0]) for index in to_arrays(pipeline.run()[-1])]


def test_gives_signal_rate_text_and_index(tmp_path, wav):
    entries = [{"audio_filepath": wav, "text": text, "more": [{"a": 1}]} for text in TEXTS]
    first = write_manifest(tmp_path / "1.json", entries[:2])
    second = write_manifest(tmp_path / "2.json", entries[2:])
    signals, rates, texts, numbers = zip(*read_all([first, second], read_idxs=True))
    np.testing.assert_array_equal(signals, [SIGNAL / np.float32(2**15)] * len(TEXTS))
    assert set(map(float, rates)) == {RATE}
    assert [text.tobytes().decode() for text in texts] == TEXTS
    assert np.array(numbers).tolist() == [[0], [1], [2], [3], [4]]


SAVED_AS = {
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "notepad_unicode": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "blank_lines": lambda text: ("\n" + text.replace("\n", " \n\n")).encode(),
    "no_final_newline": lambda text: text.rstrip().encode(),
    "indented": lambda text: "\n".join(
        json.dumps(json.loads(line), indent=2) for line in text.splitlines()
    ).encode(),
    "one_list": lambda text: f"[{','.join(text.splitlines())}]".encode(),
    "numbers_as_text": lambda text: text.replace(": 0.5", ': "0.5"').encode(),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_manifests_read_like_clean_ones(tmp_path, wav, save):
    path = tmp_path / "train.json"
    write_manifest(path, [{"audio_filepath": wav, "duration": 0.5, "text": t} for t in TEXTS])
    clean = read_all([str(path)])
    path.write_bytes(save(path.read_text(encoding="utf-8")))
    np.testing.assert_equal(read_all([str(path)]), clean)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"audio_filepath": "a.wav", "text": "cut', ""),
        ('{"audio_filepath": "a.wav", "duration": "long"}', "must be a number of seconds"),
        ('{"audio_filepath": "a.wav", "offset": -1}', "is negative"),
        ('{"audio_filepath": ["a.wav"]}', "must be text"),
        ("12", "must be an object"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    path = tmp_path / "train.json"
    path.write_text('{"audio_filepath": "a.wav"}\n\n' + line + "\n")
    with pytest.raises(Exception, match=f'train.json", line 3: .*{cause}'):
        nemo_pipeline([str(path)])


def test_entries_with_no_path_are_skipped(tmp_path, wav):
    manifest = write_manifest(tmp_path / "m.json", [{"text": "a"}, {"audio_filepath": wav}])
    with pytest.warns(UserWarning, match='"audio_filepath": 1'):
        assert len(read_all([manifest])) == 1


def test_a_relative_path_starts_here_or_beside_the_manifest(tmp_path, wav, monkeypatch):
    (tmp_path / "set").mkdir()
    (tmp_path / "set/short.wav").write_bytes(wav_bytes(voice(0.5)))
    entries = [{"audio_filepath": wav.name}, {"audio_filepath": "short.wav"}]
    write_manifest(tmp_path / "set/m.json", entries)
    monkeypatch.chdir(tmp_path)
    assert [len(signal) for signal, *_ in read_all(["set/m.json"])] == [2 * RATE, RATE // 2]


def test_limits_on_duration(tmp_path, wav):
    entries = [{"audio_filepath": wav, "duration": seconds} for seconds in (0.25, 0.5, 1, 1.5)]
    manifest = write_manifest(tmp_path / "m.json", entries)
    kept = read_all([manifest], min_duration=0.5, max_duration=1)
    assert [len(signal) for signal, *_ in kept] == [RATE // 2, RATE]
    with pytest.raises(Exception, match="within the limits"):
        read_all([manifest], min_duration=5)


@needs_ffmpeg
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.wav", ""),
        ("a.flac", ""),
        ("piped.flac", "-f flac pipe:"),
        ("a.ogg", ""),
        ("a.mp3", ""),
        ("piped.mp3", "-q:a 4 -f mp3 pipe:"),
        ("a.m4a", "-aac_pns 0"),
        ("a.aac", "-aac_pns 0"),
    ],
)
def test_segments_are_exact(tmp_path, name, options):
    path = encode(tmp_path / name, voice(4), options)
    whole = decoded_by_ffmpeg(path)[:, 0]
    spans = [(0, 0.5), (0.25, 1), (2.5, 0.125), (3.5, 9)]
    entries = [{"audio_filepath": path, "offset": at, "duration": length} for at, length in spans]
    read = read_all([write_manifest(tmp_path / "m.json", entries)])
    for (signal, *_), (at, length) in zip(read, spans):
        expected = whole[int(at * RATE) : int((at + length) * RATE)]
        np.testing.assert_allclose(signal, expected, atol=2e-4, err_msg=f"from {at}")

    late = write_manifest(tmp_path / "m.json", [{"audio_filepath": path, "offset": 60}])
    with pytest.raises(Exception, match="the offset is 60 s, but the audio ends at"):
        read_all([late])


@pytest.mark.parametrize("entry", [{"duration": 1}, {"offset": 50_000, "duration": 1}])
def test_only_a_part_of_a_long_file_is_read(tmp_path, entry):
    """The file is larger than any that may be read whole."""
    path = tmp_path / "long.wav"
    with path.open("wb") as file:
        file.write(wav_bytes(voice(0))[:-4] + (2**32 - 2).to_bytes(4, "little"))
        file.seek(entry.get("offset", 0) * RATE * 2, 1)
        file.write(SIGNAL.tobytes())
        file.truncate(2**32 - 2)
    manifest = write_manifest(tmp_path / "m.json", [{"audio_filepath": path, **entry}])
    [(signal, *_)] = read_all([manifest], dtype=types.INT16)
    np.testing.assert_array_equal(signal, SIGNAL[:RATE])


def test_a_bad_file_is_named_or_replaced(tmp_path, wav):
    entries = [{"audio_filepath": path} for path in (wav, tmp_path / "absent.wav", wav, wav)]
    manifest = write_manifest(tmp_path / "m.json", entries)
    with pytest.raises(Exception, match=r"absent\.wav"):
        read_all([manifest])
    pipeline = nemo_pipeline([manifest], 4, {"on_error": "replace"}, read_idxs=True)
    with pytest.warns(UserWarning, match=r"absent\.wav"):
        assert set(indices(pipeline)) == {0, 2, 3}


def test_buckets_go_by_duration_and_resume(tmp_path, wav):
    durations = np.random.default_rng(0).uniform(0.05, 1, 60)
    entries = [{"audio_filepath": wav, "duration": seconds} for seconds in durations.tolist()]
    manifest = write_manifest(tmp_path / "m.json", entries)
    boundaries = [0.25, 0.5]
    arguments = {"sampling": "shuffled", "bucket_boundaries": boundaries, "batch_budget": 4}
    pipeline = nemo_pipeline([manifest], 8, read_idxs=True, **arguments)
    seen = []
    while len(seen) < len(durations):
        batch = indices(pipeline)
        assert len(set(np.digitize(durations[batch], boundaries))) == 1
        assert len(batch) * durations[batch].max() <= 4
        seen += batch
    assert sorted(seen) == list(range(len(durations)))

    indices(pipeline)
    settings = {"checkpoint": pipeline.checkpoint()}
    resumed = nemo_pipeline([manifest], 8, settings, read_idxs=True, **arguments)
    assert [indices(resumed) for _ in range(5)] == [indices(pipeline) for _ in range(5)]


def test_buckets_need_durations(tmp_path, wav):
    manifest = write_manifest(tmp_path / "m.json", [{"audio_filepath": wav}])
    with pytest.raises(Exception, match="buckets need durations"):
        nemo_pipeline([manifest], sampling="shuffled", bucket_boundaries=[1])


def test_a_run_resumes_after_its_files_are_signed_anew(tmp_path, monkeypatch):
    web.isolate(monkeypatch, tmp_path)
    files = {f"{number}.wav": wav_bytes(SIGNAL[:100, None]) for number in range(4)}

    def signed(signature, **settings):
        entries = [{"audio_filepath": f"{server.url}/{name}?key={signature}"} for name in files]
        manifest = write_manifest(tmp_path / "m.json", entries)
        return nemo_pipeline([manifest], 2, settings, read_idxs=True)

    with web.Server(web.from_files(files)) as server:
        first = signed("a/b")
        assert indices(first) == [0, 1]
        assert indices(signed("c/d", checkpoint=first.checkpoint())) == [2, 3]


@pytest.mark.parametrize("query", ["", "?signature=a/b"])
def test_a_manifest_and_its_files_on_a_web_server(tmp_path, monkeypatch, query):
    web.isolate(monkeypatch, tmp_path)
    long = np.tile(SIGNAL, 30)
    entries = [{"audio_filepath": "short.wav"}, {"audio_filepath": "long.wav", "offset": 59}]
    files = {
        "set/m.json": "\n".join(map(json.dumps, entries)).encode(),
        "set/short.wav": wav_bytes(SIGNAL[:, None]),
        "set/long.wav": wav_bytes(long[:, None]),
    }
    with web.Server(web.from_files(files)) as server:
        (whole, *_), (end, *_) = read_all([f"{server.url}/set/m.json{query}"], dtype=types.INT16)
    np.testing.assert_array_equal(whole, SIGNAL)
    np.testing.assert_array_equal(end, long[-RATE:])
