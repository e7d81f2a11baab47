import importlib.util
import os

import pytest

from support.tf import write_pictures

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "1")
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")

if importlib.util.find_spec("tensorflow"):
    import tensorflow as tf

    # MirroredStrategy needs two devices, and they are fixed before the first op.
    tf.config.set_logical_device_configuration(
        tf.config.list_physical_devices("CPU")[0], [tf.config.LogicalDeviceConfiguration()] * 2
    )
else:
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture(scope="session")
def pictures(tmp_path_factory):
    return write_pictures(tmp_path_factory.mktemp("pictures"))
