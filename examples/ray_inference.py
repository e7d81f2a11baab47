"""Classifies image files with Ray Data. Each actor decodes with a pipeline of its own.

python ray_inference.py FOLDER OUTPUT --weights resnet18.pt --actors 8 --gpu
"""

import argparse

import numpy as np
import ray
import torch
import torchvision

from headrace import fn, pipeline_def, types
from headrace.loader import EvalPreset, decode_image
from headrace.plugin.pytorch.torch_utils import to_torch_tensor


@pipeline_def(prefetch_queue_depth=1)
def preprocessing():
    files = fn.external_source(name="files", dtype=types.UINT8, ndim=1)
    return EvalPreset()(decode_image(files))


class Classifier:
    def __init__(self, pipeline, weights, device):
        self.pipeline = pipeline  # it came pickled, and is built here by its first run
        self.model = torchvision.models.resnet18()
        self.model.load_state_dict(torch.load(weights, weights_only=True))
        self.model.to(device).eval()

    def classify(self, files):
        (images,) = self.pipeline.run(files=[np.frombuffer(file, np.uint8) for file in files])
        with torch.inference_mode():
            scores, labels = self.model(to_torch_tensor(images)).max(dim=1)
        return [(label, score, "") for label, score in zip(labels.tolist(), scores.tolist())]

    def classify_or_explain(self, files):
        """A bad file costs its batch, so that is halved until the file is alone."""
        try:
            return self.classify(files)
        except RuntimeError as error:
            if len(files) == 1:
                return [(-1, np.nan, str(error))]
        half = len(files) // 2
        return self.classify_or_explain(files[:half]) + self.classify_or_explain(files[half:])

    def __call__(self, batch):
        labels, scores, errors = map(np.array, zip(*self.classify_or_explain(batch["bytes"])))
        return {"path": batch["path"], "label": labels, "score": scores, "error": errors}


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder")
    parser.add_argument("output", help="a folder for the results, as Parquet files")
    parser.add_argument("--weights", required=True, help="the state_dict of a ResNet-18")
    parser.add_argument("--actors", type=int, default=1)
    parser.add_argument("--threads", type=int, default=4, help="of each actor")
    parser.add_argument("--batch-size", type=int, default=256)
    parser.add_argument("--gpu", action="store_true", help="gives each actor a GPU")
    options = parser.parse_args(arguments)

    # Ray shows an actor only its own GPU, whose number is then 0.
    pipeline = preprocessing(
        batch_size=options.batch_size,
        num_threads=options.threads,
        device_id=0 if options.gpu else types.CPU_ONLY_DEVICE_ID,
    )
    results = ray.data.read_binary_files(options.folder, include_paths=True).map_batches(
        Classifier,
        fn_constructor_args=(pipeline, options.weights, "cuda" if options.gpu else "cpu"),
        batch_size=options.batch_size,
        compute=ray.data.ActorPoolStrategy(size=options.actors),
        num_cpus=options.threads,
        num_gpus=int(options.gpu),
    )
    results.write_parquet(options.output)


if __name__ == "__main__":
    main()
