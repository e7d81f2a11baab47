"""How the plugin is found and loaded, each time in a new process."""

import shutil
from pathlib import Path

import tensorflow as tf

import headrace
from support.tf import own_batches, run_python, training

FIRST_BATCH = """
from support.tf import take, training
print(take(iter(DALIDataset(training(sys.argv[1], seed=1))), 1))
"""


def run(tmp_path, text, *arguments, **options):
    (tmp_path / "program.py").write_text("import sys\n" + text)
    return run_python(tmp_path / "program.py", *arguments, **options).strip()


def test_after_a_pipeline_has_run_and_under_dalis_name(pictures, tmp_path):
    """train_and_resume.py has the other order of imports."""
    text = """
from support.tf import training
training(sys.argv[1]).run()
assert "tensorflow" not in sys.modules
import nvidia.dali.plugin.tf as dali_tf
from nvidia.dali.plugin.tf import DALIDataset
from nvidia.dali.plugin.tf.experimental import Input
assert Input is dali_tf.experimental.Input and dali_tf.dataset_compatible_tensorflow()
"""
    printed = run(tmp_path, text + FIRST_BATCH, pictures, launcher=["-m", "headrace", "run"])
    assert printed == str(own_batches(training(pictures, seed=1), 1))


def test_a_missing_function_is_named_with_the_version(tmp_path):
    # A copy of the plugin that asks for a function which no TensorFlow has.
    package = Path(headrace.__file__).parent
    for folder in package.parent.glob("headrace*"):
        if folder.is_dir():
            shutil.copytree(folder, tmp_path / folder.name)
    plugin = tmp_path / "headrace" / "tensorflow-ops.so"
    plugin.write_bytes(plugin.read_bytes().replace(b"TF_NewTensor\0", b"TF_OldTensor\0"))
    text = """
try:
    import headrace.plugin.tf
except ImportError as error:
    print(error)
"""
    expected = f"Headrace cannot use TensorFlow {tf.__version__}, which lacks TF_OldTensor"
    assert run(tmp_path, text) == expected
