"""The loader under Lightning's Trainer. This file is also what its two ranks run."""

import json
import sys
from pathlib import Path

import pytest

from support import ranks
from support.loading import crops, numbers, small_loader, write_pictures

torch = pytest.importorskip("torch")
lightning = pytest.importorskip("pytorch_lightning")

EPOCHS, STEPS = 3, 3
QUIET = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}


class Model(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.ones(()))
        self.trained, self.validated = [], []

    def training_step(self, batch, _):
        self.trained.append((self.current_epoch, crops([batch])))
        return self.weight * batch[0].float().mean()

    def validation_step(self, batch, _):
        self.validated += numbers([batch])

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 1e-3)


def fit(folder, resume=None, saving=None, **settings):
    saver = lightning.callbacks.ModelCheckpoint(folder, "{step}", save_top_k=-1, **saving or {})
    trainer = lightning.Trainer(
        accelerator="cpu", max_epochs=EPOCHS, callbacks=[saver], **QUIET, **settings
    )
    model = Model()
    training = small_loader(folder / "data", framework="torch")
    len(training)  # as a schedule of learning rates needs it, before there are ranks
    validation = small_loader(folder / "data", framework="torch", train=False)
    trainer.fit(model, training, validation, ckpt_path=resume and folder / f"step={resume}.ckpt")
    return model


def test_the_trainer_gets_the_loaders_epochs(tmp_path):
    write_pictures(tmp_path / "data", 10)
    model = fit(tmp_path, num_sanity_val_steps=1)
    loader = small_loader(tmp_path / "data")
    assert model.trained == [(epoch, crops([each])) for epoch in range(EPOCHS) for each in loader]
    assert model.validated == [0, 1, 2, 3] + EPOCHS * list(range(10))


@pytest.mark.parametrize(
    ("saving", "steps", "settings"),
    [
        ({"every_n_train_steps": 1}, range(1, 8), {}),
        ({"save_on_train_epoch_end": True}, [3, 6], {}),
        ({"save_on_train_epoch_end": False}, [3, 6], {}),
        ({"save_on_train_epoch_end": False}, [2, 5], {"val_check_interval": 2}),
        ({}, [2, 4], {"limit_train_batches": 2}),
    ],
    ids=["each step", "epoch's end", "validation's end", "validation within", "short epochs"],
)
def test_resuming_gives_the_very_next_batch(tmp_path, saving, steps, settings):
    write_pictures(tmp_path / "data", 10)
    whole = fit(tmp_path, saving=saving, **settings)
    for step in steps:
        resumed = fit(tmp_path, step, {"every_n_epochs": 0}, **settings)
        assert resumed.trained == whole.trained[step:], f"from step {step}"
        assert resumed.weight == whole.weight


def test_two_ranks_share_the_data_and_resume_from_one_checkpoint(tmp_path):
    write_pictures(tmp_path / "data", 24)
    ranks.run(__file__, tmp_path)
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in range(2))
    for epoch in range(EPOCHS):
        steps = slice(epoch * STEPS, (epoch + 1) * STEPS)
        batches = first["whole"][steps] + second["whole"][steps]
        assert sorted(number for batch in batches for number in batch) == list(range(24))
    assert [first["resumed"], second["resumed"]] == [first["whole"][4:], second["whole"][4:]]


def be_a_rank(folder):
    def seen(model):
        return [[crop[0] for crop in batch] for _, batch in model.trained]

    both = {"devices": 2, "strategy": "ddp"}
    whole = fit(folder, saving={"every_n_train_steps": 4}, **both)
    resumed = fit(folder, 4, {"every_n_epochs": 0}, **both)
    result = {"whole": seen(whole), "resumed": seen(resumed)}
    (folder / f"{whole.global_rank}.json").write_text(json.dumps(result))
    torch.distributed.barrier()


if __name__ == "__main__":
    be_a_rank(Path(sys.argv[1]))
