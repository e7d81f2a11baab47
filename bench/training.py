"""What a loader costs a ResNet-50 training step."""

from __future__ import annotations

import dataclasses
import gc
from typing import Any, Callable

import torch
import torchvision

from bench import timing
from bench.cases import Job, Result
from bench.loader import SIDE, Loader
from bench.pipelines import torch_to_numpy

WARM_UP_STEPS = 4

Step = Callable[[Any, Any], None]


def _make_step(job: Job) -> Step:
    model = torchvision.models.resnet50().to(job.device, memory_format=torch.channels_last)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)

    def step(images: Any, labels: Any) -> None:
        with torch.autocast(job.device, torch.bfloat16, enabled=job.gpu):
            scores = model(images.contiguous(memory_format=torch.channels_last))
            loss = torch.nn.functional.cross_entropy(scores, labels.view(-1).long())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    return step


def _synthetic(job: Job) -> Loader:
    device, dtype = job.device, torch.float16 if job.gpu else torch.float32
    images = torch.randn(job.batch_size, 3, SIDE, SIDE, device=device, dtype=dtype)
    labels = torch.arange(job.batch_size, device=device) % 1000
    return Loader(lambda: (images, labels), torch_to_numpy, ahead=0)


def measure(job: Job, open_loader: Callable[[], Loader], sync: timing.Synchronize) -> Result:
    """Times fed steps between two runs on synthetic data, so that a drifting clock cancels."""
    step = _make_step(job)

    def time_steps(source: Loader, seconds: float) -> timing.Window:
        for _ in range(source.ahead + 1):
            source.next()

        def fed_step() -> None:
            step(*source.next())

        return timing.steady(dataclasses.replace(source, next=fed_step), seconds, sync)

    synthetic = _synthetic(job)
    for _ in range(WARM_UP_STEPS):
        step(*synthetic.next())
    before = time_steps(synthetic, job.seconds / 2)
    fed = time_steps(open_loader(), job.seconds)
    gc.collect()  # ends the loader
    after = time_steps(synthetic, job.seconds / 2)
    return {
        "rate": fed.batches_per_second * job.batch_size,
        "busy_cores": fed.busy_cores,
        "synthetic_rates": [run.batches_per_second * job.batch_size for run in (before, after)],
    }
