"""The operator that calls a function which Numba compiles, for the CPU or as a CUDA kernel."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numba
import numpy as np

from ... import _frameworks, _native, types
from ..._frameworks import Framework, Place
from ..._intake import Intake
from ..._python_function import FunctionClass, add_function
from ...tensors import _wrap

_GRID_AXES = 3


class _Kind(NamedTuple):
    dtype: types.DALIDataType
    ndim: int

    def __str__(self) -> str:
        return f"{self.dtype.name} with {self.ndim} axes"


def _kinds(what: str, dtypes: Any, ndims: Any) -> list[_Kind]:
    dtypes, ndims = (
        each if isinstance(each, (list, tuple)) else [each] for each in (dtypes, ndims)
    )
    if len(dtypes) != len(ndims):
        raise ValueError(f"numba_function: {what}_types and {what}s_ndim must be equally long")
    return [_Kind(types.to_dali_type(dtype), ndim) for dtype, ndim in zip(dtypes, ndims)]


def _grid(what: str, extents: Sequence[int] | None) -> tuple[int, ...]:
    if extents is None or len(extents) != _GRID_AXES or min(extents) < 1:
        raise ValueError(f"numba_function: on the GPU, {what} must be three positive numbers")
    return tuple(extents)


def _plain(function: Any) -> Any:
    """The Python function, even if it has been given to Numba already."""
    return getattr(function, "py_func", function)


class _Compiled(Framework):
    """Takes whole batches. A subclass runs the compiled code on them."""

    def __init__(self, setup_fn: Any, outputs: list[_Kind], inputs: list[_Kind]) -> None:
        input_ranks = [kind.ndim for kind in inputs[: len(outputs)]]
        if setup_fn is None and input_ranks != [kind.ndim for kind in outputs]:
            raise ValueError(
                "numba_function: without setup_fn, each output has the shape of the input in its "
                "place, so their numbers of axes must match"
            )
        self._setup = setup_fn and numba.njit(_plain(setup_fn), nogil=True)
        self._outputs = outputs
        self._inputs = inputs

    def lend(self, batch: _native.Batch) -> list[Any]:
        return [batch]

    def _check(self, batches: Sequence[_native.Batch]) -> None:
        for index, (batch, expected) in enumerate(zip(batches, self._inputs)):
            dtype, ndim, _ = batch.spec()
            if (found := _Kind(types.DALIDataType(dtype), ndim)) != expected:
                raise RuntimeError(f"numba_function: input {index} is {found}, not {expected}")

    def _zeroed_outputs(self, batches: Sequence[_native.Batch]) -> list[list[Any]]:
        given = [np.array(batch.shapes(), np.int64) for batch in batches]
        shapes = given
        if self._setup:
            shapes = [np.zeros((len(batches[0]), kind.ndim), np.int64) for kind in self._outputs]
            self._setup(tuple(shapes), tuple(given))
        return [
            [np.zeros(shape, types.to_numpy_type(kind.dtype)) for shape in own.tolist()]
            for kind, own in zip(self._outputs, shapes)
        ]

    def _fill(self, outputs: list[list[Any]], batches: Sequence[_native.Batch]) -> Sequence[Any]:
        raise NotImplementedError

    def __call__(self, *inputs: list[_native.Batch]) -> tuple[Any, ...]:
        batches = [batch for (batch,) in inputs]
        self._check(batches)
        return tuple(self._fill(self._zeroed_outputs(batches), batches))


class _OnCPU(_Compiled):
    def __init__(self, run_fn: Any, takes_batches: bool, *description: Any) -> None:
        super().__init__(*description)
        self._run = numba.njit(_plain(run_fn), nogil=True)
        self._takes_batches = takes_batches

    def _fill(self, outputs: list[list[Any]], batches: Sequence[_native.Batch]) -> Sequence[Any]:
        operands = [*outputs, *map(_frameworks.numpy_arrays, batches)]
        if self._takes_batches:
            self._run(*map(numba.typed.List, operands))
        else:
            for arrays in zip(*operands):
                self._run(*arrays)
        return outputs


class _OnGPU(_Compiled):
    _place: Place

    def __init__(self, run_fn: Any, grid: tuple[Any, Any], *description: Any) -> None:
        from numba import cuda

        super().__init__(*description)
        self._cuda = cuda
        self._kernel = cuda.jit(_plain(run_fn))
        self._grid = grid
        self._intakes: dict[int, Intake] = {}

    @contextlib.contextmanager
    def working_on(self, place: Place) -> Iterator[int]:
        self._place = place
        if place.gpu_id not in self._intakes:
            self._intakes[place.gpu_id] = Intake(True, place.gpu_id)
        with self._cuda.gpus[place.gpu_id]:
            yield place.stream

    def _fill(self, outputs: list[list[Any]], batches: Sequence[_native.Batch]) -> Sequence[Any]:
        intake = self._intakes[self._place.gpu_id]
        uploaded = [intake.take(samples, "", 0)[0] for samples in outputs]
        stream = self._cuda.external_stream(self._place.stream)
        launch = self._kernel[(*self._grid, stream)]
        for arrays in zip(*map(_frameworks.cuda_arrays, [*uploaded, *batches])):
            launch(*[self._cuda.as_cuda_array(array, sync=False) for array in arrays])
        return [_wrap(batch) for batch in uploaded]


def numba_function(
    *inputs: Any,
    run_fn: Callable[..., None],
    out_types: Any,
    in_types: Any,
    outs_ndim: Any,
    ins_ndim: Any,
    setup_fn: Callable[..., None] | None = None,
    batch_processing: bool = False,
    blocks: Sequence[int] | None = None,
    threads_per_block: Sequence[int] | None = None,
    device: str | None = None,
    name: str | None = None,
    **hints: Any,
) -> Any:
    """Compiles a function with Numba, and calls it in the order of the samples.

    Parameters
    ----------
    run_fn : callable
        Takes the outputs, which start as zeros, and then the inputs. On the GPU it is a kernel,
        launched once for each sample.
    out_types, in_types : list of DALIDataType
        The type of each output and input.
    outs_ndim, ins_ndim : list of int
        Their numbers of axes.
    setup_fn : callable
        Takes ``outs`` and ``ins``, and fills in the extents ``outs[output][sample][axis]``. Without
        it, each output has the shape of the input in its place.
    batch_processing : bool
        ``run_fn`` is called once for each batch, with lists of arrays. Only on the CPU.
    blocks, threads_per_block : list of three ints
        The kernel's grid.
    device : 'cpu' or 'gpu'
        By default, the GPU if an input is there.
    name : str
        Identifies the node in messages.

    Accepted for DALI's sake, with no effect: bytes_per_sample_hint, preserve, seed.
    """
    output_kinds = _kinds("out", out_types, outs_ndim)
    input_kinds = _kinds("in", in_types, ins_ndim)
    if len(inputs) != len(input_kinds) or not inputs:
        raise ValueError(
            f"numba_function needs an input for each of in_types, and at least one, "
            f"but got {len(inputs)} for {len(input_kinds)}"
        )
    on_gpu = any(getattr(each, "device", None) == "gpu" for each in inputs)
    compiled: _Compiled
    if device == "gpu" or (device is None and on_gpu):
        if batch_processing:
            raise ValueError("numba_function: a kernel takes one sample, not a batch")
        grid = _grid("blocks", blocks), _grid("threads_per_block", threads_per_block)
        compiled = _OnGPU(run_fn, grid, setup_fn, output_kinds, input_kinds)
    else:
        compiled = _OnCPU(run_fn, batch_processing, setup_fn, output_kinds, input_kinds)
    return add_function(
        inputs,
        compiled,
        compiled,
        num_outputs=len(output_kinds),
        batch_processing=True,
        device=device,
        name=name,
        hints=hints,
    )


class NumbaFunction(FunctionClass):
    """``fn.experimental.numba_function`` as a class."""

    _add = staticmethod(numba_function)
    _positional = (
        *("run_fn", "out_types", "in_types", "outs_ndim", "ins_ndim", "setup_fn"),
        *("device", "batch_processing", "blocks", "threads_per_block"),
    )
