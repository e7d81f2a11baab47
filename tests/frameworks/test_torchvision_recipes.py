"""Whole recipes in the Loader: evaluation on real photographs, the example and the benchmark."""

import json
import os
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from headrace import Loader
from support.vision import picture

torch = pytest.importorskip("torch")
v1 = pytest.importorskip("torchvision.transforms")
v2 = pytest.importorskip("torchvision.transforms.v2")
timm = pytest.importorskip("timm")

ROOT = Path(__file__).parents[2]
MODEL = "resnet50.a1_in1k"
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
EVALUATE = v1.Compose([v1.Resize(256), v1.CenterCrop(224), v1.ToTensor(), v1.Normalize(MEAN, STD)])
FEW = 4


def checks_every_photograph():
    return torch.cuda.is_available() or "HEADRACE_TEST_EVERY_IMAGE" in os.environ


def photographs(shared_data):
    return sorted((shared_data / "imagenet").glob("*.JPEG"))


def both_ways(paths, device):
    """Gives batches of our tensors, each with torchvision's."""
    place = {"cpu": "cpu", "gpu": "cuda"}[device]
    loader = Loader(paths, 10, transform=EVALUATE, train=False, device=place, framework="numpy")
    for images, indices in loader:
        originals = [EVALUATE(Image.open(paths[index]).convert("RGB")) for index in indices]
        yield torch.from_numpy(np.array(images)), torch.stack(originals)


def test_evaluation_of_every_photograph(shared_data, device):
    paths = photographs(shared_data)
    if device == "gpu" and not checks_every_photograph():
        paths = paths[:FEW]  # the emulator is slow
    errors = torch.cat([(a - b).abs().amax((1, 2, 3)) for a, b in both_ways(paths, device)])
    assert len(errors) == len(paths) > 0
    assert errors.max() <= 1e-6, paths[errors.argmax()]


@pytest.fixture(scope="module")
def classifier():
    """HEADRACE_TEST_RESNET may name a file of its weights, for a host with no network."""
    weights = os.environ.get("HEADRACE_TEST_RESNET")
    try:
        model = timm.create_model(MODEL, pretrained=not weights, checkpoint_path=weights)
    except OSError as error:
        pytest.skip(f"{MODEL} cannot be fetched: {error}")
    return model.eval().to("cuda" if torch.cuda.is_available() else "cpu")


def test_predictions(shared_data, classifier, device, monkeypatch):
    # TF32 would round the inputs to 10 bits, and magnify their differences.
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    paths = photographs(shared_data)
    if not checks_every_photograph():
        paths = paths[:FEW]
    place = next(classifier.parameters()).device
    with torch.no_grad():
        classes = [
            [classifier(batch.to(place)).argmax(1) for batch in pair]
            for pair in both_ways(paths, device)
        ]
    found, expected = (torch.cat(each).tolist() for each in zip(*classes))
    assert found == expected
    assert len(set(found)) > len(paths) // 2


@pytest.fixture
def classes(tmp_path):
    """Smooth pictures and noisy ones."""
    rng = np.random.default_rng(0)
    for index in range(16):
        noise = rng.integers(0, 256, (40, 50, 3), np.uint8)
        folder = tmp_path / "classes" / str(index % 2)
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(noise if index % 2 else picture(40, 50, index)).save(
            folder / f"{index}.jpg"
        )
    return tmp_path / "classes"


def test_a_loader_mixes_labels_and_resumes(classes):
    def loader():
        mix = v2.RandomChoice([v2.MixUp(num_classes=2), v2.CutMix(num_classes=2)])
        steps = [v2.RandomResizedCrop(16), v2.TrivialAugmentWide(), v1.ToTensor(), mix]
        return Loader(classes, 4, transform=v2.Compose(steps), repeats=2, device="cpu")

    first, second = loader(), loader()
    batches = iter(first)
    images, targets = next(batches)
    assert (images.shape, targets.shape) == ((4, 3, 16, 16), (4, 2))
    second.load_state_dict(first.state_dict())
    torch.testing.assert_close(list(second), list(batches), rtol=0, atol=0)


def test_a_bad_file_is_replaced_before_it_is_mixed(classes, device):
    (classes / "0" / "bad.jpg").write_bytes(b"no image")
    steps = [v2.Resize((8, 8)), v1.ToTensor(), v2.CutMix(num_classes=2)]
    place = {"device": {"cpu": "cpu", "gpu": "cuda"}[device], "framework": "numpy"}
    loader = Loader(classes, 5, transform=steps, on_error="replace", **place)
    targets = np.concatenate([targets for _, targets in loader])
    np.testing.assert_allclose(targets.sum(1), np.ones(17), rtol=1e-6)
    assert {Path(each.source).name for each in loader.bad_samples()} == {"bad.jpg"}


def test_a_loader_refuses_a_step_at_once():
    with pytest.raises(ValueError, match=r"torchvision\.ElasticTransform"):
        Loader("nowhere", 4, transform=v2.Compose([v2.ElasticTransform()]))


def test_the_example(classes, monkeypatch, capsys):
    options = shlex.split("--model test_resnet --classes 2 --size 32 --batch-size 8 --epochs 2")
    monkeypatch.setattr(sys, "argv", ["classification.py", str(classes), str(classes), *options])
    found = runpy.run_path(str(ROOT / "examples" / "classification.py"))
    assert capsys.readouterr().out.count("top-1") == 2
    assert found["loss"].isfinite()
    assert len(found["hits"]) == 16
    torch.testing.assert_close(found["targets"].sum(1).cpu(), torch.ones(8))


def test_the_benchmark(classes, tmp_path):
    options = shlex.split("--devices cpu --threads 1 --batch-size 2 --samples 8 --seconds 0.01")
    record = tmp_path / "recipes.json"
    command = ["-m", "bench.recipes", "classification", "--data", classes, "--json", record]
    subprocess.run([sys.executable, *command, *options], cwd=ROOT, check=True)
    [row] = json.loads(record.read_text())["results"]
    assert min(row["headrace"]["rate"], row["pytorch"]["rate"]) > 0
