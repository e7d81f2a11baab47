"""The easyblock: a Python package whose optional parts follow the dependencies that are listed."""

import shlex

from easybuild.easyblocks.generic.pythonpackage import PythonPackage
from easybuild.tools.environment import setvar
from easybuild.tools.modules import get_software_root

# The dependency that switches each CMake option on.
OPTIONS = {"CUDA": "HEADRACE_CUDA", "FFmpeg": "HEADRACE_FFMPEG", "ffnvcodec": "HEADRACE_NVDEC"}
# What `headrace doctor` must find, where each dependency is listed.
FEATURES = {"CUDA": "GPU kernels", "FFmpeg": "FFmpeg", "CFITSIO": "FITS", "cURL": "URLs"}

FEED_TENSORFLOW = """
import tensorflow as tf
from headrace import Pipeline, fn
from headrace.plugin.tf import DALIDataset

pipe = Pipeline(batch_size=4, num_threads=1, device_id=None)
with pipe:
    pipe.set_outputs(fn.constant(fdata=[1.0, 2.0]))
with tf.device("/cpu:0"):
    (batch,) = next(iter(DALIDataset(pipe, output_dtypes=tf.float32, batch_size=4, device_id=None)))
assert batch.numpy().tolist() == [[1, 2]] * 4
"""


class EB_Headrace(PythonPackage):
    """Builds and checks Headrace. Its configopts are options for CMake."""

    def configure_step(self):
        super().configure_step()
        options = [
            f"-D{option}={'ON' if get_software_root(dependency) else 'OFF'}"
            for dependency, option in OPTIONS.items()
        ]
        if cuda := get_software_root("CUDA"):
            setvar("CUDA_HOME", cuda)
            name = "cuda_compute_capabilities"
            capabilities = self.cfg.get_cuda_cc_template_value(name, required=False)
            options.append(f"-DHEADRACE_CUDA_ARCHITECTURES={capabilities or 'all'}")
        # CMake takes CC and CFLAGS from the toolchain. A release build would add -O3 after them.
        options.append("-DCMAKE_C_FLAGS_RELEASE=-DNDEBUG")
        setvar("CMAKE_ARGS", " ".join([*options, self.cfg["configopts"]]))
        setvar("CMAKE_BUILD_PARALLEL_LEVEL", str(self.cfg.parallel))

    def sanity_check_step(self, *args, **kwargs):
        listed = self.cfg.dependency_names(runtime_only=True)
        commands = ["headrace doctor", "headrace demo --seconds 1 --sheet $(mktemp -d)/batch.jpg"]
        commands += [
            f"headrace doctor | grep -E '^  {feature} +ok'"
            for dependency, feature in FEATURES.items()
            if dependency in listed
        ]
        if "TensorFlow" in listed:
            commands.append(f"python -c {shlex.quote(FEED_TENSORFLOW)}")
        paths = {"files": ["bin/headrace"], "dirs": ["lib"]}
        kwargs.update(custom_paths=paths, custom_commands=commands)
        return super().sanity_check_step(*args, **kwargs)
