"""A model's Python file is serialized, and examples/serve.c runs it with no Python."""

import importlib.util
import subprocess
import types
import zlib

import numpy as np
import pytest
from PIL import Image

import headrace
from headrace._utils.autoserialize import invoke_autoserialize
from headrace.plugin.triton import autoserialize
from support.programs import build_example

MODEL = """
from headrace import fn, pipeline_def
from headrace.plugin.triton import autoserialize

@autoserialize
@pipeline_def(batch_size=1, num_threads=1, seed=5)
def model():
    images = fn.decoders.image(fn.external_source(name="encoded"), device="{device}")
    images = fn.random_resized_crop(images, size=(4, 6))
    return fn.crop_mirror_normalize(images, mirror=fn.random.coin_flip(), name="pixels")
"""


def import_model(folder, device="cpu"):
    (folder / "model.py").write_text(MODEL.format(device=device))
    spec = importlib.util.spec_from_file_location("model", folder / "model.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build_example("serve", tmp_path_factory.mktemp("example"))


def test_c_gives_the_bytes_that_python_gives(program, device, tmp_path):
    module = import_model(tmp_path, {"cpu": "cpu", "gpu": "mixed"}[device])
    invoke_autoserialize(module, tmp_path / "model.bin")
    noise = np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8)
    Image.fromarray(noise).save(tmp_path / "good.jpg")
    (tmp_path / "bad.jpg").write_text("no image")

    requests = "good.jpg\ngood.jpg\nbad.jpg\nabsent.jpg\ngood.jpg\n"
    command = [program, "model.bin"]
    answers = subprocess.check_output(command, input=requests, cwd=tmp_path, text=True).splitlines()

    pipeline = module.model()
    for answer in answers[:2]:
        (pixels,) = pipeline.run(encoded=[np.fromfile(tmp_path / "good.jpg", np.uint8)])
        checksum = zlib.adler32(pixels.as_cpu().as_array().tobytes())
        assert answer == f"pixels float32 [3, 4, 6] {checksum:08x}"
    assert answers[0] != answers[1]
    assert answers[2].startswith("error: decoders.image") and "bad.jpg" in answers[2]
    assert answers[3] == "error: cannot read absent.jpg"
    assert answers[4].startswith("pixels float32")


def test_autoserialize_needs_exactly_one_pipeline(tmp_path):
    head = types.ModuleType("head")
    with pytest.raises(RuntimeError, match=r"exactly one .* not \[\]"):
        invoke_autoserialize(head, tmp_path / "model.bin")
    head.imported = import_model(tmp_path)
    head.alias = head.imported.model
    invoke_autoserialize(head, tmp_path / "model.bin")
    assert headrace.Pipeline.deserialize(filename=tmp_path / "model.bin").seed == 5
    head.other = import_model(tmp_path).model
    with pytest.raises(RuntimeError, match="exactly one"):
        invoke_autoserialize(head, tmp_path / "model.bin")


def test_autoserialize_takes_only_a_pipeline_def():
    with pytest.raises(TypeError, match="pipeline_def"):
        autoserialize(lambda: 1)
