"""A run that is killed at random points, and resumed, gives the stream of an unbroken one."""

import json
import os
import random
import subprocess
import sys
import time
import zlib
from pathlib import Path

import pytest

from support.loading import Items, small_loader, write_pictures

EPOCHS = 12
KILLS = 4


def steps(kind, folder, state=None, **settings):
    """Yields each batch's checksum, with the state after it."""
    files = sorted(folder.glob("*/*.png"))
    source = files if kind == "files" else Items(len(files), lambda n: (files[n], n))
    loader = small_loader(source, on_error="replace", **settings)
    if state:
        loader.load_state_dict(state)
    for epoch in range(loader.epoch, EPOCHS):
        loader.set_epoch(epoch)
        for images, labels in loader:
            yield zlib.crc32(images.tobytes() + labels.tobytes()), loader.state_dict()


def train(kind, folder, threads, depth):
    """As a trainer does, it saves what it has learnt and the loader's state in one file."""
    saved, draft = folder / "saved.json", folder / "draft.json"
    stream, state = json.loads(saved.read_text()) if saved.exists() else ([], None)
    for checksum, after in steps(
        kind, folder, state, num_threads=threads, prefetch_queue_depth=depth
    ):
        stream.append(checksum)
        draft.write_text(json.dumps([stream, after]))
        draft.replace(saved)
        print(flush=True)
        sys.stdin.readline()  # for leave to go on


@pytest.mark.filterwarnings("ignore:replaced the bad sample")
@pytest.mark.parametrize("kind", ["files", "data set"])
def test_killed_and_resumed(tmp_path, kind):
    write_pictures(tmp_path, 30)[4].write_bytes(b"damaged")
    rng = random.Random(kind)
    search_path = os.pathsep.join(sys.path)

    def start():
        settings = str(rng.randint(1, 4)), str(rng.randint(1, 4))
        return subprocess.Popen(
            [sys.executable, "-W", "ignore", __file__, kind, tmp_path, *settings],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": search_path},
        )

    for _ in range(KILLS):
        with start() as child:
            count = rng.randint(1, 14)
            child.stdin.write(b"\n" * (count + 5))  # so it is killed at work, and never finishes
            child.stdin.flush()
            assert all(child.stdout.readline() for _ in range(count))
            time.sleep(rng.uniform(0, 0.002))
            child.kill()
    with start() as child:
        assert child.communicate()[0]
    assert child.returncode == 0
    stream, _ = json.loads((tmp_path / "saved.json").read_text())
    assert stream == [checksum for checksum, _ in steps(kind, tmp_path)]


if __name__ == "__main__":
    train(sys.argv[1], Path(sys.argv[2]), *map(int, sys.argv[3:]))
