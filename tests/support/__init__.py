"""Helpers that the tests share."""

import importlib

import numpy as np

__all__ = ["PerSample", "run_op", "to_arrays"]


class PerSample(list):
    """An argument of run_op that has a value for each sample.

    Python's ints become int32 and its floats float32; NumPy values keep their types.
    """

    def arrays(self):
        return [_narrowed(value) for value in self]


def _narrowed(value):
    array = np.asarray(value)
    if isinstance(value, (np.ndarray, np.generic)):
        return array
    return array.astype({"i": np.int32, "f": np.float32}.get(array.dtype.kind, array.dtype))


def to_arrays(batch):
    """The samples of a tensor list on either device, as NumPy arrays."""
    on_host = batch.as_cpu()
    return [np.array(on_host[index]) for index in range(len(on_host))]


def _library_of(function):
    is_dali = getattr(function, "__module__", "").startswith("nvidia.dali")
    return importlib.import_module("nvidia.dali" if is_dali else "headrace")


def run_op(
    function,
    /,
    *batches,
    device="cpu",
    layout=None,
    batch_size=None,
    library=None,
    pipeline_arguments=None,
    **arguments,
):
    """Feeds each list of arrays to one input of `function`, and gives a list of arrays.

    Several outputs give a tuple of such lists. `function` is an operator, or any function of
    DataNodes. An operator gets `device`, with "mixed" for a decoder on the GPU; any other function
    gets its inputs on that device. `layout` names the axes of all inputs, or is a list with one for
    each. Without inputs, `batch_size` samples are made. `library` is headrace or nvidia.dali, by
    default the one that `function` is from. The pipeline's seed is 0.
    """
    library = library or _library_of(function)
    module = getattr(function, "__module__", "")
    is_operator = module.startswith(f"{library.__name__}.fn")
    is_decoder = is_operator and module.endswith(".decoders")
    if is_operator:
        arguments["device"] = "mixed" if is_decoder and device == "gpu" else device

    def source(arrays, axes=None):
        return library.fn.external_source(lambda: arrays, layout=axes)

    size = batch_size or (len(batches[0]) if batches else 1)
    settings = {"num_threads": 2, "seed": 0, "prefetch_queue_depth": 1}
    with library.Pipeline(size, **{**settings, **(pipeline_arguments or {})}) as pipeline:
        layouts = layout if isinstance(layout, (list, tuple)) else [layout] * len(batches)
        inputs = [source(list(batch), axes) for batch, axes in zip(batches, layouts)]
        if device == "gpu" and not is_decoder:
            inputs = [node.gpu() for node in inputs]
        for name, value in arguments.items():
            if isinstance(value, PerSample):
                arguments[name] = source(value.arrays())
        nodes = function(*inputs, **arguments)
        several = isinstance(nodes, (list, tuple))
        pipeline.set_outputs(*(nodes if several else [nodes]))
    results = tuple(to_arrays(batch) for batch in pipeline.run())
    return results if several else results[0]
