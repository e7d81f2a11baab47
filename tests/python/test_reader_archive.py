"""readers.file on the folders and lists of the archive of awkward inputs."""

import subprocess

import pytest

from headrace import Pipeline, fn
from support.reading import file_pipeline

pytestmark = pytest.mark.filterwarnings("ignore:.*DALI")

BAD = None

FOLDERS = {
    "AppleDouble": [0, 1],
    "DS_Store": [0, 1],
    "dangling_symlink": [0, BAD, 1],
    "flat_no_class_dirs": [0, 0],
    "ipynb_checkpoints_dir": [0, 1],
    "jfif_ext": [0, 0, 1],
    "latin1_name": [0, 1],
    "nested_subdir": [0, 0, 1],
    "non_ascii": [0, 1],
    "symlinks": [0, 0, 1, 2],
    "upper_case_ext": [0, 0, 0, 0, 1],
    "wav_beside_images": [0, BAD, 1],
    "webp_ext": [0, 0, 1],
    "zero_byte": [BAD, 0, 1],
}

CLEAN_LISTS = (
    "plain blank_lines bom crlf crlf_blank_line csv leading_space no_final_newline non_ascii "
    "spaces_in_name tabs"
)
LISTS = {
    **{name: [0, 1] for name in CLEAN_LISTS.split()},
    "negative_label": [-1, 1],
    "missing_file": [0, BAD],
    "multi_label": [BAD, BAD],
}


@pytest.fixture(scope="module")
def awkward(shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    archive = shared_data / "awkward.tar.gz"
    subprocess.run(["tar", "-xf", archive, "-C", folder, "awkward/dir", "awkward/list"], check=True)
    return folder / "awkward"


def decoded_labels(**arguments):
    with Pipeline(1, 2, None) as pipeline:
        contents, labels = fn.readers.file(name="Reader", **arguments)
        pipeline.set_outputs(fn.decoders.image(contents), labels)
    pipeline.build()
    for _ in range(pipeline.epoch_size("Reader")):
        try:
            yield pipeline.run()[1].at(0).item()
        except RuntimeError:
            yield BAD


@pytest.mark.parametrize("name", FOLDERS)
def test_folders(awkward, name):
    assert list(decoded_labels(file_root=awkward / "dir" / name)) == FOLDERS[name]


@pytest.mark.parametrize("name", LISTS)
def test_lists(awkward, name):
    assert list(decoded_labels(file_list=awkward / "list" / f"{name}.txt")) == LISTS[name]


@pytest.mark.parametrize("name", ["float_label", "no_label", "label_over_int32"])
def test_lists_that_are_refused(awkward, name):
    with pytest.raises(RuntimeError, match=f'{name}.txt", line 1'):
        file_pipeline(file_list=awkward / "list" / f"{name}.txt")
