"""What the manual's snippets take for granted: the usual imports, and the reader's own objects."""

import ctypes
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import headrace
from headrace import Loader, Pipeline, fn, pipeline_def, types

from .data import CLASSES, jpeg

SIDE = 16
# These pages are the first that a user reads, so they must stand alone.
SELF_CONTAINED = ("README", "start")


@pipeline_def(batch_size=2, num_threads=1)
def training(root, shard_id=0, num_shards=1):
    files, labels = fn.readers.file(
        file_root=root, shard_id=shard_id, num_shards=num_shards, name="files"
    )
    images = fn.resize(fn.decoders.image(files), size=(SIDE, SIDE))
    return fn.cast(images, dtype=types.FLOAT), labels


def paths():
    return sorted(Path("train").glob("*/*.jpg"))


def for_every_page():
    files, labels = fn.readers.file(file_root="train")
    return {
        **{each.__name__: each for each in (headrace, Loader, Pipeline, pipeline_def, training)},
        "np": np,
        "fn": fn,
        "types": types,
        "files": files,
        "images": fn.decoders.image(files),
        "labels": labels,
        "rank": 0,
        "world_size": 2,
        "epochs": 2,
        "steps": 2,
        "paths": paths(),
    }


def for_loader():
    torch = pytest.importorskip("torch")
    boxes = np.float32([[0.1, 0.2, 0.3, 0.4]])
    return {
        "torch": torch,
        "model": torch.nn.Linear(1, 1),
        "rows": [SimpleNamespace(path=path, rating=5, caption="a pet") for path in paths()],
        "dataset": [{"image": path, "boxes": boxes} for path in paths()],
    }


def for_pytorch():
    torch = pytest.importorskip("torch")
    lightning = pytest.importorskip("pytorch_lightning")

    class Model(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.layer = torch.nn.Linear(3, len(CLASSES))

        def training_step(self, batch):
            images, labels = batch
            return torch.nn.functional.cross_entropy(self.layer(images.mean((2, 3))), labels)

        validation_step = training_step

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters())

    return {"model": Model(), "trainer": lightning.Trainer(max_epochs=1, devices=1, logger=False)}


def for_recipes():
    return {
        "source": [{"image": path, "score": 0.5, "caption": "a pet\nfur"} for path in paths()],
        "tokenizer": lambda text: list(text.encode().ljust(8)),
    }


def for_dynamic():
    pytest.importorskip("torch")
    return {"train": lambda images, labels: images.sum() + labels.sum()}


def for_frameworks():
    pytest.importorskip("jax")
    pytest.importorskip("paddle")
    return {
        "state": 0,
        "step": lambda state, images, labels: state + images.sum() + labels.sum(),
        "model": lambda images, labels: images.sum(),
        "pipeline": training("train"),
    }


def for_tensorflow():
    tf = pytest.importorskip("tensorflow")
    layers = tf.keras.layers
    model = tf.keras.Sequential([layers.GlobalAveragePooling2D(), layers.Dense(len(CLASSES))])
    model.compile("sgd", tf.keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    with Pipeline(batch_size=256, num_threads=1) as pipeline:
        images = fn.resize(fn.decoders.image(fn.external_source(name="jpeg")), size=(SIDE, SIDE))
        pipeline.set_outputs(images, fn.external_source(name="label"))
    return {
        "model": model,
        "pipeline": pipeline,
        "paths": tf.data.Dataset.from_tensor_slices(list(map(str, paths()))).repeat(),
        "labels": tf.data.Dataset.range(len(CLASSES)).repeat(),
    }


def call_answer(path):
    with Pipeline(batch_size=1) as pipeline:
        pipeline.set_outputs(fn.decoders.image(fn.external_source(name="encoded")))
    model, file = pipeline.serialize(), jpeg(0, width=5, height=4)
    library = ctypes.CDLL(path)
    library.answer.restype = ctypes.c_void_p
    size = ctypes.c_size_t
    batch = ctypes.c_void_p(library.answer(model, size(len(model)), file, size(len(file))))
    assert batch
    assert library.hr_batch_bytes(batch) == 5 * 4 * 3
    library.hr_batch_release(batch)


FOR_ONE_PAGE = {
    "c": lambda: {"call_c": call_answer},
    "dynamic": for_dynamic,
    "frameworks": for_frameworks,
    "loader": for_loader,
    "pytorch": for_pytorch,
    "recipes": for_recipes,
    "tensorflow": for_tensorflow,
}


def names(page, snippets):
    if "torchvision" in snippets:
        pytest.importorskip("torchvision")
    program = {"__name__": "__manual__"}
    if page in SELF_CONTAINED:
        return program
    return {**program, **for_every_page(), **FOR_ONE_PAGE.get(page, dict)()}
