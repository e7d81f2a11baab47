"""Files that vanish or shrink while a pipeline reads them."""

import os
import shutil

import numpy as np
import pytest

from headrace import fn
from support import audio, containers, images, to_arrays, videos

FILES = 6  # more than are read ahead


def pictures(folder):
    rng = np.random.default_rng(0)
    for number in range(FILES):
        (folder / f"{number}.jpg").write_bytes(images.save(images.noise(rng, 40, 40), "JPEG"))
    return lambda: [fn.decoders.image(fn.readers.file(files=paths_in(folder))[0])]


def arrays(folder):
    for number in range(FILES):
        np.save(folder / f"{number}.npy", np.full(999, number))
    return lambda: [fn.readers.numpy(files=paths_in(folder))]


def clips(folder):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs the ffmpeg command")
    for number in range(FILES):
        videos.save_numbered(folder / f"{number}.mp4", 3)
    return lambda: [fn.readers.video(filenames=paths_in(folder), sequence_length=3, device="cpu")]


def sounds(folder):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs the ffmpeg command")
    first = audio.encode(folder / "0.flac", audio.voice(0.2))
    for number in range(1, FILES):
        shutil.copy(first, folder / f"{number}.flac")
    entries = [{"audio_filepath": path} for path in paths_in(folder)]
    manifest = audio.write_manifest(folder.with_name("manifest.json"), entries)
    return lambda: fn.readers.nemo_asr(manifest_filepaths=manifest)


def shards(kind):
    def write(folder):
        pattern = containers.write_numbered_shards(kind, folder, [1] * FILES)
        return lambda: containers.read_shards(kind, pattern)

    return pytest.param(write, id=kind)


def paths_in(folder):
    return sorted(map(str, folder.iterdir()))


def vanish(path):
    os.unlink(path)


def shrink(path):
    os.truncate(path, min(os.path.getsize(path) // 2, 500))


def outcomes(pipeline, count):
    for _ in range(count):
        try:
            yield [to_arrays(output)[0].tobytes() for output in pipeline.run()]
        except RuntimeError as error:
            yield str(error)


@pytest.mark.parametrize("accident", [vanish, shrink])
@pytest.mark.parametrize(
    "write", [pictures, arrays, clips, sounds, *map(shards, containers.FORMATS)]
)
def test_it_costs_only_its_own_batches(write, accident, tmp_path):
    folder = tmp_path / "data"
    folder.mkdir()
    pipeline = containers.build(write(folder), prefetch_queue_depth=1)
    epoch = list(outcomes(pipeline, FILES))
    assert not any(isinstance(batch, str) for batch in epoch)
    victim = paths_in(folder)[-1]
    accident(victim)
    for _ in range(2):
        *others, last = outcomes(pipeline, FILES)
        assert others == epoch[:-1]
        is_still_open = accident is vanish and last == epoch[-1]
        assert is_still_open or victim in last


@pytest.mark.filterwarnings("ignore:replaced the bad sample")
@pytest.mark.parametrize("accident", [vanish, shrink])
@pytest.mark.parametrize("kind", containers.FORMATS)
def test_a_stream_names_the_shard_and_goes_on(kind, accident, tmp_path):
    pattern = containers.write_numbered_shards(kind, tmp_path, [1] * FILES)
    order = {"streaming": True, "sampling": "sequential", "epoch_size": FILES}
    pipeline = containers.build(
        lambda: containers.read_shards(kind, pattern, **order), on_error="replace"
    )
    victim = paths_in(tmp_path)[-1]
    accident(victim)
    assert set(containers.next_labels(pipeline, 2 * FILES)) == set(range(FILES - 1))
    assert [victim in bad.source for bad in pipeline.bad_samples()] == [True]
