"""What is measured, and on which systems."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

SYSTEMS = ("headrace", "dali", "dataloader", "torchvision", "spdl", "host")

Settings = dict[str, Any]
Result = dict[str, Any]


@dataclass(frozen=True)
class Case:
    name: str
    title: str
    systems: tuple[str, ...] = ("headrace", "dali")
    measure: str = "throughput"
    workload: str = "train"
    dataset: str = "photos"
    gpu: bool = True
    threads: int | None = None  # None: one for each core
    # DALI's settings to try, one at a time, starting from the best that `train` found.
    search: dict[str, tuple[Any, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Job:
    """One measurement, as it is handed to a worker process."""

    system: str
    measure: str
    workload: str = "train"
    folder: str = ""
    files: int = 0
    gpu: bool = False
    batch_size: int = 1
    seconds: float = 0.0
    settings: Settings = field(default_factory=dict)
    search: dict[str, tuple[Any, ...]] = field(default_factory=dict)
    dataset: str = "photos"

    @property
    def device(self) -> str:
        """PyTorch's name for it."""
        return "cuda" if self.gpu else "cpu"


_WITH_DATALOADER = ("headrace", "dali", "dataloader")

# The most telling cases come first. `cold` empties the page cache, so it follows every other
# case that reads the same files.
CASES = (
    Case(
        "train",
        "train",
        systems=(*_WITH_DATALOADER, "torchvision", "spdl"),
        search={
            "hw_decoder_load": (0.75, 0.9, 1.0),
            "thread_share": (0.5,),
            "prefetch_queue_depth": (4,),
            "dont_use_mmap": (True,),
            "decoder": ("experimental",),
        },
    ),
    Case("validate", "validate", systems=_WITH_DATALOADER, workload="validate"),
    Case("augment", "augment", systems=_WITH_DATALOADER, workload="augment"),
    Case("threads", "train, 4 threads", threads=4, search={"hw_decoder_load": (0.9, 1.0)}),
    Case("limits", "the host's limits", systems=("host",), measure="limits", gpu=False),
    Case(
        "cpu",
        "train, CPU only",
        systems=_WITH_DATALOADER,
        gpu=False,
        search={"dont_use_mmap": (False, True)},
    ),
    Case("epochs", "train, 50 epochs", systems=("headrace",), measure="endurance", dataset="few"),
    Case(
        "single",
        "one image, bytes to tensor",
        measure="latency",
        workload="validate",
        dataset="few",
        threads=1,
        search={"hw_decoder_load": (0.0, 1.0), "synchronous": (True,)},
    ),
    Case("resnet", "ResNet-50 step", systems=_WITH_DATALOADER, measure="training"),
    Case(
        "progressive",
        "train, 5% progressive",
        dataset="progressive",
        search={"hw_decoder_load": (0.75, 0.9, 1.0), "thread_share": (1.0,)},
    ),
    Case("cold", "train, cold page cache", systems=("headrace", "dali", "host"), measure="cold"),
    Case("tar", "train, from tar shards", dataset="tar", search={"dont_use_mmap": (False, True)}),
    Case(
        "tfrecord",
        "train, from TFRecord shards",
        dataset="tfrecord",
        search={"dont_use_mmap": (False, True)},
    ),
    Case(
        "small",
        "train, 112-pixel files",
        dataset="small",
        search={"hw_decoder_load": (0.0, 0.65, 1.0), "dont_use_mmap": (False, True)},
    ),
    Case(
        "large",
        "train, 12-megapixel files",
        dataset="large",
        search={"hw_decoder_load": (0.65, 0.9), "thread_share": (1.0,)},
    ),
    Case("tenfold", "ten times the 112-pixel files", systems=("headrace",), dataset="tenfold"),
)
