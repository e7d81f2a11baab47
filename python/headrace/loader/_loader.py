"""The loader: its arguments, and the pipeline that they describe."""

from __future__ import annotations

import contextlib
import operator
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from .. import types
from .._bad_samples import BadSample
from .._torchvision import Transform, is_foreign
from ..data_node import DataNode
from ..pipeline import Pipeline
from . import _cluster, _frameworks, _presets
from ._batches import Collator, fields_of, in_form
from ._buckets import AspectBuckets, Buckets
from ._cluster import Ranks
from ._epochs import Epochs, Loop, Start, checked_state
from ._hook import Hook, hooked
from ._mixture import Mixture
from ._recognition import as_source
from ._sources import Source
from ._survey import Survey

if TYPE_CHECKING:
    from ..tools import Statistics


def _order(
    train: bool, sampling: str | None, weights: Any, drop_last: bool, seed: int
) -> dict[str, Any]:
    if drop_last and not train:
        raise ValueError("drop_last is for training: in validation, every sample comes once")
    if sampling == "shards":
        raise ValueError("sampling must be 'sequential', 'shuffled', 'weighted' or 'balanced'")
    usual = "shuffled" if train else "sequential"
    return {
        "sampling": sampling or (usual if weights is None else "weighted"),
        "sample_weights": weights,
        "sampling_seed": seed,
        "last_batch": "drop" if drop_last else "even" if train else "exact",
    }


def _label_key(fields: Mapping[Any, DataNode]) -> Any:
    for key in (1, "label", "labels"):
        if key in fields:
            return key
    raise ValueError(
        f"MixUp and CutMix need labels, as a sample's second field or one called 'label', but the "
        f"fields are {list(fields)}: call from_torchvision in process instead"
    )


def _check_buckets(buckets: Any, source: Source, preset: Any, reader: Mapping[str, Any]) -> None:
    if buckets is None:
        return
    if not isinstance(buckets, (Buckets, AspectBuckets)):
        raise TypeError(f"buckets must be a Buckets or an AspectBuckets, not {buckets!r}")
    if isinstance(source, Mixture):
        raise ValueError("a mixture cannot have buckets")
    others = ("sample_weights", "epoch_size", "repeats")
    if reader.get("streaming") or any(reader.get(name) is not None for name in others):
        raise ValueError(f"buckets go with neither streaming nor any of {others}")
    if isinstance(buckets, AspectBuckets) and preset is not None:
        raise ValueError("a preset has one size, so it does not go with AspectBuckets")


class Loader:
    """Gives a data set's batches as a framework's tensors, an epoch for each ``for`` loop.

    >>> for images, labels in Loader("imagenet/train", batch_size=256, preset="train"):
    ...     loss = criterion(model(images), labels)

    A batch has the form of a sample: a tuple or a dict. Numbers and arrays become tensors on the
    loader's device, and text and other objects lists. Nothing is opened before the first use.

    Parameters
    ----------
    source
        A folder of classes; a list of files, or a file that holds one; a pattern of tar, TFRecord
        or Parquet shards; a data set with ``len`` and ``[]`` that gives paths or encoded bytes; a
        function that passes its keywords to a reader; or one of the sources in headrace.loader.
    batch_size : int
        On each rank.
    preset : "train", "eval", TrainPreset or EvalPreset
        A standard ``transform``, which also decides ``train``.
    transform : callable
        Takes a sample's first file as a decoded RGB image, and calls ``fn`` operators on it. Or a
        ``Compose`` of torchvision's or timm's steps, which goes through ``from_torchvision``.
    process : callable
        Takes the whole sample, after any ``transform``, and gives the sample of the batches.
    hook : callable
        Python for each sample, before it is decoded: ``hook(sample, rng)``, with each file as its
        image's (height, width), and a seeded ``random.Random``. It returns a dict of fields for the
        batch, such as tokens; or True; or None or False, to have another sample take the place.
    buckets : Buckets or AspectBuckets
        Fills each batch with samples that are alike. ``batch_size`` is then the most in one.
    ragged : list of names or places
        Fields that come as a list with a tensor for each sample.
    train : bool
        By default True: shuffled, with equally many batches on all ranks. With False, in order,
        and each sample comes once on one of the ranks.
    sampling : "sequential", "shuffled", "weighted" or "balanced"
    sample_weights : list of float
        How likely each sample is to be drawn.
    epoch_size : int
        Samples in an epoch, on all ranks together. By default, as many as there are.
    repeats : int
        Gives each sample that many times in a row, for repeated augmentation.
    drop_last : bool
        Leaves out a last batch that is short.
    seed : int
        Decides the order and the augmentations. Give all ranks the same.
    on_error, max_bad_samples, num_threads, prefetch_queue_depth
        As for Pipeline. The ranks of a host share its cores equally.
    device : "cpu", "cuda", "cuda:1" or a torch.device
        By default, this rank's GPU if there is one.
    framework : "torch", "jax", "tensorflow", "paddle", "cupy" or "numpy"
        By default, PyTorch if it is installed.
    group, or rank and world_size
        The ranks that share the data. By default, all that ``cluster.placement`` finds.
    reader_options : dict
        Further arguments for the source's reader.
    """

    batch_sampler = None  # Lightning reads this of whatever has a sampler

    def __init__(
        self,
        source: Any,
        batch_size: int,
        *,
        preset: Any = None,
        transform: Any = None,
        process: Callable[[Any], Any] | None = None,
        hook: Hook | None = None,
        buckets: Buckets | AspectBuckets | None = None,
        ragged: Collection[Any] = (),
        train: bool | None = None,
        sampling: str | None = None,
        sample_weights: Any = None,
        epoch_size: int | None = None,
        repeats: int | None = None,
        drop_last: bool = False,
        seed: int = 0,
        on_error: str = "raise",
        max_bad_samples: int | None = None,
        device: Any = None,
        framework: str | None = None,
        group: Any = None,
        rank: int | None = None,
        world_size: int | None = None,
        num_threads: int | None = None,
        prefetch_queue_depth: int = 2,
        reader_options: Mapping[str, Any] | None = None,
    ) -> None:
        if preset is not None and transform is not None:
            raise ValueError("a preset is a transform: give one of them, and add to it in process")
        if preset is not None:
            transform = preset = _presets.chosen(preset)
        elif is_foreign(transform):
            transform = Transform(transform)
        if train is None:
            train = preset is None or preset.trains
        if operator.index(seed) < 0:
            raise ValueError(f"seed cannot be negative, but is {seed}")
        if {"shard_id", "num_shards"} & set(reader_options or ()):
            raise ValueError("a loader cuts its own shards: give it rank and world_size")
        _cluster.check_ranks(rank, world_size, group)
        self._source = as_source(source)
        self._transform, self._process = transform, process
        self._hook, self._buckets = hook, buckets
        self._bucket_arguments: dict[str, Any] | None = None  # found once, on first use
        self._ragged = [ragged] if isinstance(ragged, (str, int)) else list(ragged)
        self._reader_arguments = {
            **_order(train, sampling, sample_weights, drop_last, seed),
            "epoch_size": epoch_size,
            "repeats": repeats,
            **(reader_options or {}),
        }
        _check_buckets(buckets, self._source, preset, self._reader_arguments)
        self._settings: dict[str, Any] = {
            "batch_size": batch_size,
            "num_threads": num_threads,
            "prefetch_queue_depth": prefetch_queue_depth,
            "seed": seed,
            "on_error": on_error,
            "max_bad_samples": max_bad_samples,
        }
        Pipeline(**self._settings)._native_options()  # refuses wrong settings at the user's line
        self._device = device
        self._framework = _frameworks.chosen(framework)
        self._given_ranks = (rank, world_size, group)
        self._running: Epochs | None = None
        self._built_for = (0, Ranks(0, 1))  # the process and the ranks of the running pipeline
        self._carried: Start | None = None  # into the next pipeline

    @property
    def batch_size(self) -> int:
        return int(self._settings["batch_size"])

    @property
    def epoch(self) -> int:
        """The epoch that a loop is giving, or that the next one gives."""
        return self._epochs().epoch

    @property
    def sampler(self) -> Any:
        """Has only ``set_epoch``, which is where Lightning and other trainers look for that."""
        return SimpleNamespace(set_epoch=self.set_epoch)

    def __len__(self) -> int:
        """The batches in a whole epoch, on this rank."""
        return len(self._epochs())

    def __iter__(self) -> Iterator[Any]:
        """Starts the next epoch, even after a ``break``; or goes on from a loaded state."""
        return Loop(self._epochs())

    def set_epoch(self, epoch: int) -> None:
        """Chooses the next loop's epoch. A state just loaded from within it keeps its place."""
        self._epochs().go_to(operator.index(epoch))

    def state_dict(self) -> dict[str, Any]:
        """The place after the last batch, as plain values. One rank's state serves all ranks."""
        return self._epochs().save()

    def load_state_dict(self, state: Mapping[str, Any], strict: bool = True) -> None:
        """Makes the next loop give the rest of the state's epoch, on any number of ranks.

        A state from other data is refused; with ``strict``, so is one from another transform.
        """
        self._epochs().load(checked_state(state), strict)

    def bad_samples(self) -> list[BadSample]:
        """Those that this rank has met, each with a ``source`` and a ``reason``."""
        return [] if self._running is None else self._running.bad_samples()

    def stats(self, since: Statistics | None = None) -> Statistics:
        """Where this rank's time and memory go, and what bounds its rate; as for Pipeline."""
        return self._epochs().pipeline.stats(since)

    def trace(self, filename: str | os.PathLike[str]) -> contextlib.AbstractContextManager[None]:
        """Records each thread's work during a ``with`` block, in a file that Perfetto opens."""
        return self._epochs().pipeline.trace(filename)

    def preview(self, filename: str | os.PathLike[str] | None = None, *, samples: int = 4) -> str:
        """Gives an HTML page of a few samples after each stage; as for Pipeline."""
        return self._epochs().pipeline.preview(filename, samples=samples)

    def __getstate__(self) -> dict[str, Any]:
        """A copy builds a pipeline of its own, and goes on from the same place."""
        self._drop_if_stale()
        start = self._carried if self._running is None else self._running.here()
        return {**vars(self), "_running": None, "_carried": start}

    def _drop_if_stale(self) -> None:
        """A forked process has none of the threads, and a job may begin after the first use."""
        process, ranks = self._built_for
        if self._running is not None and (
            process != os.getpid()
            or (ranks.world_size == 1 and _cluster.find_ranks(*self._given_ranks) != ranks)
        ):
            self._carried, self._running = self._running.next_start(), None

    def _epochs(self) -> Epochs:
        self._drop_if_stale()
        if self._running is None:
            ranks = _cluster.find_ranks(*self._given_ranks)
            epochs = self._start(ranks)
            if self._carried is not None:
                epochs.start_at(self._carried)
            self._running, self._built_for = epochs, (os.getpid(), ranks)
        return self._running

    def _start(self, ranks: Ranks) -> Epochs:
        try:
            return Epochs(*self._build(ranks), idle=False)
        except RuntimeError:
            if ranks.world_size == 1 or self._reader_arguments["last_batch"] != "exact":
                raise
            # A reader refuses more ranks than it has samples. The spare ranks then stay idle.
            alone, _ = self._build(Ranks(0, 1))
            size = max(alone.epoch_size().values())
            if self._buckets is not None:  # ranks take whole batches
                size = alone.progress().steps_in_epoch or 0
            if size >= ranks.world_size:
                raise
        return Epochs(*self._build(Ranks(ranks.rank % size, size)), idle=ranks.rank >= size)

    def _build(self, ranks: Ranks) -> tuple[Pipeline, Collator]:
        framework = self._framework()
        gpu = _cluster.find_gpu(self._device, framework)
        device_id = types.CPU_ONLY_DEVICE_ID if gpu is None else gpu
        arguments = {**self._arguments(), "shard_id": ranks.rank, "num_shards": ranks.world_size}
        with Pipeline(device_id=device_id, **_cluster.with_threads(self._settings)) as pipeline:
            fields, answers = self._source.read(**arguments), None
            if self._hook is not None:
                fields, answers = hooked(fields, self._hook, self.batch_size)
            collator = Collator(self._fields(fields), answers, self._ragged, framework, gpu)
            pipeline.set_outputs(*collator.outputs())
        if pipeline.progress().epoch is None:
            raise ValueError("a source function must pass its keywords on to a reader")
        return pipeline, collator

    def _arguments(self) -> dict[str, Any]:
        """Of the reader."""
        given = {key: value for key, value in self._reader_arguments.items() if value is not None}
        if self._buckets is not None and self._bucket_arguments is None:
            survey = Survey(self._source, given, self._settings["num_threads"])
            self._bucket_arguments = self._buckets._reader_arguments(survey)
        return {**given, **(self._bucket_arguments or {})}

    def _fields(self, fields: dict[Any, DataNode]) -> dict[Any, DataNode]:
        """Those of a batch, from those that were read."""
        if isinstance(self._buckets, AspectBuckets):
            key = self._source.image_key(fields)
            fields = self._buckets._fit(fields, key, normalises=self._transform is None)
        elif self._transform is not None:
            key = self._source.image_key(fields)
            fields[key] = _presets.decode_image(fields[key])
        if self._transform is not None:
            if isinstance(self._transform, Transform) and self._transform.mixes:
                label = _label_key(fields)
                fields[key], fields[label] = self._transform(fields[key], fields[label])
            else:
                fields[key] = self._transform(fields[key])
            if not isinstance(fields[key], DataNode):
                raise TypeError(f"transform must give one DataNode, not {fields[key]!r}")
        if self._process is None:
            return fields
        return fields_of(self._process(in_form(fields)), "process")
