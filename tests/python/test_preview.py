"""Previews, and how they look in Chromium."""

import base64
import io
import itertools
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import headrace
from headrace import fn, types
from support.pipelines import make_pipeline
from support.sanitizers import unsanitized

COLOR = (90, 90, 160)
HOSTILE = [
    "<img src=x onerror=alert(1)>",
    "\"'><script>document.write(6*7)<",
    "caf\udce9\x1b\u202e",
]


def pictures(page):
    files = map(base64.b64decode, re.findall(r'base64,([^"]*)', page))
    return [np.array(Image.open(io.BytesIO(file)), int) for file in files]


def fed(array, layout=None):
    return fn.external_source(lambda: [array], layout=layout)


def plain_image():
    return fed(np.full((64, 64, 3), COLOR, np.uint8), "HWC")


def test_boxes_follow_their_image_and_normalisation_is_undone(device):
    def graph():
        image, boxes = plain_image(), fed(np.float32([[0.125, 0.25, 0.25, 0.5]]))
        coin = fn.random.coin_flip(probability=1)
        image = image.gpu() if device == "gpu" else image
        image = fn.crop_mirror_normalize(image, mirror=coin, mean=[1, 99, 200], std=[9, 50, 70])
        return image, fn.bb_flip(boxes, horizontal=coin)

    before, after = pictures(make_pipeline(graph, 1, device_id=0).preview())
    np.testing.assert_allclose(after[10, 10], COLOR, atol=3)
    assert (before[128, 32, 0] > 200, after[128, 32, 0] > 200, after[128, 224, 0] > 200) == (
        1,
        0,
        1,
    )


def test_masks_sounds_and_clips():
    def graph():
        mask = fed(np.tri(64, dtype=np.int32)[..., None], "HWC")
        sound = fed(np.sin(np.arange(4000, dtype=np.float32)))
        clip = fed(np.zeros((9, 8, 8, 3), np.uint8), "FHWC")
        return plain_image(), mask, fn.spectrogram(sound), clip

    mask, _wave, clip, image, spectrum = pictures(make_pipeline(graph, 1).preview())
    assert mask[250, 5, 1] > 200 > mask[5, 250, 1]
    assert image[250, 5, 1] > image[5, 250, 1] + 50
    assert clip.shape[1] > 5 * clip.shape[0]
    assert spectrum.sum(axis=(1, 2)).argmax() == pytest.approx(128 * (1 - 1 / np.pi), abs=2)


def test_branches_are_shown():
    @headrace.pipeline_def(batch_size=1, enable_conditionals=True)
    def branching():
        image = plain_image()
        if fn.random.coin_flip(probability=1):
            image = fn.brightness(image, brightness=0)
        else:
            image = fn.flip(image)
        return image

    page = branching().preview()
    assert [picture.max() > 9 for picture in pictures(page)] == [True, False, False]
    assert "no sample came this way" in page


def test_the_stream_is_not_disturbed():
    def stream(previews):
        calls = []

        def count(_):
            calls.append(0)
            return np.array(len(calls))

        def graph():
            numbers = fn.external_source([np.array(n)] for n in itertools.count())
            return numbers, fn.random.uniform(), fn.python_function(numbers, function=count)

        pipe = make_pipeline(graph, 1, seed=1)
        for _ in range(5):
            for _ in range(previews):
                pipe.preview()
            yield [batch.at(0).item() for batch in pipe.run()]

    assert list(stream(2)) == list(stream(0))


def test_notebooks_and_fed_inputs():
    pipe = make_pipeline(lambda: fn.external_source(name="x", dtype=types.UINT8), 1)
    assert "<svg" in pipe._repr_html_()
    with pytest.raises(ValueError, match="needs a batch"):
        pipe.preview()
    assert "&lt;b&gt;" in pipe.preview(inputs={"x": [np.frombuffer(b"<b>", np.uint8)]})
    (batch,) = pipe.run(x=[np.zeros((8, 8, 3), np.uint8)])
    assert len(pictures(batch._repr_html_())) == 1


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_hostile_names_stay_text_in_a_browser(tmp_path):
    (tmp_path / "d/a").mkdir(parents=True)
    for name in HOSTILE:
        Image.new("RGB", (300, 300), COLOR).save(tmp_path / f"d/a/{name}.jpg")
    (tmp_path / "t.py").write_text(
        "import headrace\ndef make(): return headrace.Loader('d', 3, preset='train', "
        "device='cpu', framework='numpy')"
    )
    environment = {**os.environ, "PYTHONPATH": os.path.dirname(headrace.__path__[0])}
    command = [sys.executable, "-m", "headrace", "preview", "t.py:make", "-o", "p.html"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    options = "--headless --no-sandbox --disable-gpu --disable-background-networking --dump-dom"
    browser = ["chromium", *options.split(), "--screenshot=p.png", "--window-size=1000,1600"]
    browser += [f"--user-data-dir={tmp_path}/profile", (tmp_path / "p.html").as_uri()]
    dom = subprocess.run(
        browser, cwd=tmp_path, env=unsanitized(), capture_output=True, text=True, check=True
    ).stdout
    assert "&lt;img src=x onerror=alert(1)&gt;.jpg" in dom
    assert "caf\\xe9\\x1b\\u202e.jpg" in dom
    assert "<script" not in dom
    assert dom.count("<img") == len(pictures(dom)) > 0
    shot = np.array(Image.open(tmp_path / "p.png").convert("RGB"), int)
    assert (np.abs(shot - COLOR).max(axis=-1) < 4).sum() > 200 * 200
