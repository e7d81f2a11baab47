"""readers.file on folders, as users really have them."""

import os

import numpy as np
import pytest

from support.reading import file_pipeline, next_samples, read_epoch, write_files

# A warning that a test does not expect is a failure.
pytestmark = pytest.mark.filterwarnings("error::UserWarning")

TWO_CLASSES = [("a/1.jpg", 0), ("b/1.jpg", 1)]


@pytest.fixture
def root(tmp_path):
    write_files(tmp_path, "a/1.jpg", "b/1.jpg")
    return tmp_path


def read_with_warning(pattern, **arguments):
    with pytest.warns(UserWarning, match=pattern) as caught:
        samples = read_epoch(**arguments)
    assert len(caught) == 1
    return samples


def test_outputs(root):
    contents, labels = file_pipeline(2, file_root=root).run()
    assert (contents.at(0).dtype, contents.at(0).shape) == (np.uint8, (7,))
    assert (labels.as_array().dtype, labels.as_array().shape) == (np.int32, (2, 1))
    assert [contents[index].source_info() for index in range(2)] == ["a/1.jpg", "b/1.jpg"]


def test_names_sort_by_their_bytes_and_empty_classes_take_a_label(tmp_path):
    names = ["10/x.jpg", "9/10.jpg", "9/9.jpg", "9/B.jpg", "9/a.jpg", "B/x.jpg", "b/x.jpg"]
    write_files(tmp_path, *reversed(names))
    (tmp_path / "C").mkdir()
    assert read_epoch(file_root=tmp_path) == list(zip(names, [0, 1, 1, 1, 1, 2, 4]))


def test_more_classes_than_threads(tmp_path):
    samples = [(f"{label:03}/{index}.png", label) for label in range(70) for index in range(3)]
    write_files(tmp_path, *(name for name, _ in samples))
    assert read_epoch(file_root=tmp_path) == samples


@pytest.mark.parametrize(
    "name",
    ["2.JPG", "2.JPEG", "2.Png", "2.webp", "2.wav", "写真 é😀.jpg", "caf\udce9.jpg", "x%s.jpg"],
)
def test_names_and_endings(root, name):
    write_files(root, f"b/{name}")
    assert read_epoch(file_root=root) == [*TWO_CLASSES, (f"b/{name}", 1)]


def test_other_files_are_no_samples(root):
    write_files(root, ".DS_Store", "a/.DS_Store", "a/Thumbs.db", "a/1.jpg.txt", "labels.csv")
    write_files(root, "a/.ipynb_checkpoints/1-checkpoint.jpg", "a/@eaDir/1.jpg/small.jpg")
    os.mkfifo(root / "a/pipe.jpg")
    assert read_epoch(file_root=root) == TWO_CLASSES


@pytest.mark.parametrize("folder", [".ipynb_checkpoints", "__MACOSX", "lost+found"])
def test_hidden_folders_take_no_label(root, folder):
    write_files(root, f"{folder}/1.jpg")
    assert read_with_warning(r"hidden folders.*\(1\)", file_root=root) == TWO_CLASSES


def test_hidden_files_are_no_samples(root):
    write_files(root, "a/._1.jpg", "b/._1.jpg")
    assert read_with_warning(r"hidden files.*\(2\)", file_root=root) == TWO_CLASSES


def test_nested_files_follow_their_folders_own(root):
    nested = ["a/0/2.jpg", "a/0/deep/3.jpg", "a/dir.jpg/4.jpg"]
    write_files(root, *nested)
    expected = [("a/1.jpg", 0), *((name, 0) for name in nested), ("b/1.jpg", 1)]
    assert read_with_warning(r"subfolders.*\(3\)", file_root=root) == expected


def test_endings_that_dali_lacks(root):
    write_files(root, "b/2.jfif")
    assert read_with_warning("JFIF", file_root=root) == [*TWO_CLASSES, ("b/2.jfif", 1)]
    assert read_epoch(file_root=root, file_filters="*.jfif") == [("b/2.jfif", 1)]


def test_a_flat_folder_has_label_zero(tmp_path):
    write_files(tmp_path, "1.jpg", "2.jpg", "._1.jpg", "annotations/1.json")
    assert read_with_warning("label 0", file_root=tmp_path) == [("1.jpg", 0), ("2.jpg", 0)]


def test_one_warning_tells_of_everything(root):
    write_files(root, "cover.jpg", ".git/config", "a/._1.jpg")
    pattern = "hidden folders.*hidden files.*outside every class"
    assert read_with_warning(pattern, file_root=root) == TWO_CLASSES


def test_links_are_followed(root):
    (root / "a/2.jpg").symlink_to("1.jpg")
    (root / "c").symlink_to("b")
    assert read_epoch(file_root=root) == [("a/1.jpg", 0), *TWO_CLASSES, ("b/1.jpg", 2)]


def test_links_in_a_circle(root):
    (root / "a/self").symlink_to(".")
    (root / "a/up").symlink_to("..")
    (root / "b/knot").symlink_to("knot")
    assert read_epoch(file_root=root) == TWO_CLASSES


def test_folders_that_all_link_to_each_other_are_read_once(tmp_path):
    names = [f"a/{index:02}/1.jpg" for index in range(15)]
    write_files(tmp_path, *names)
    for folder in (tmp_path / "a").iterdir():
        for index in range(len(names)):
            (folder / f"to{index}").symlink_to(f"../{index:02}")
    assert read_with_warning("subfolders", file_root=tmp_path) == [(name, 0) for name in names]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"file_filters": ["*.npy", "[x-z]?.*"]}, [("b/2.NPY", 1), ("c/Y1.txt", 2)]),
        ({"file_filters": ["*.npy", "Y?.*"], "case_sensitive_filter": True}, [("c/Y1.txt", 2)]),
        ({"dir_filters": ["B", "c"]}, [("b/1.jpg", 0)]),
        ({"dir_filters": ["A", "b"], "case_sensitive_filter": True}, [("b/1.jpg", 0)]),
    ],
)
def test_filters(root, arguments, expected):
    write_files(root, "b/2.NPY", "c/Y1.txt")
    assert read_epoch(file_root=root, **arguments) == expected


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.touch(), "empty"),
        (lambda path: path.symlink_to("gone.jpg"), "No such file"),
        (lambda path: path.symlink_to(path.name), "symbolic links"),
        (lambda path: path.symlink_to("."), "folder"),
        (lambda path: (os.mkfifo(path.with_name("pipe")), path.symlink_to("pipe")), "pipe"),
        (lambda path: (path.touch(), os.truncate(path, (4 << 30) + 1)), "limit"),
    ],
    ids=["empty", "dangling", "loop", "folder", "pipe", "huge"],
)
def test_a_bad_file_costs_one_batch(root, spoil, cause):
    spoil(root / "a/2.jpg")
    pipeline = file_pipeline(file_root=f"{root}/")
    assert next_samples(pipeline) == TWO_CLASSES[:1]
    with pytest.raises(RuntimeError) as failure:
        pipeline.run()
    before, _, after = str(failure.value).partition(f"{root}/a/2.jpg")
    assert "readers.file" in before
    assert cause in after
    assert next_samples(pipeline) == TWO_CLASSES[1:]


def test_the_working_directory_may_change(root, monkeypatch):
    monkeypatch.chdir(root)
    pipeline = file_pipeline(2, file_root=".")
    monkeypatch.chdir(root / "a")
    assert all(next_samples(pipeline) == TWO_CLASSES for _ in range(10))


def test_no_descriptor_is_left_open(root):
    (root / "a/empty.jpg").touch()
    before = len(os.listdir("/proc/self/fd"))
    pipeline = file_pipeline(3, file_root=root)
    for _ in range(10):
        with pytest.raises(RuntimeError, match="empty"):
            pipeline.run()
    del pipeline
    assert len(os.listdir("/proc/self/fd")) <= before


def test_a_folder_that_cannot_be_listed_is_named(root, monkeypatch):
    monkeypatch.chdir(root / "a")
    for _ in range(20):  # past the longest path that the system opens
        os.mkdir("x" * 250)
        os.chdir("x" * 250)
    with pytest.raises(RuntimeError, match=f'cannot list the folder "{root}/a/xxx'):
        file_pipeline(file_root=root)


@pytest.mark.parametrize(
    ("folder", "arguments", "message"),
    [
        ("gone", {}, "gone.*No such file"),
        ("a/1.jpg", {}, "Not a directory"),
        ("", {"file_filters": "*.png"}, "no files found.*file_filters"),
        ("a", {"dir_filters": "z"}, "no files found.*dir_filters"),
        ("", {"file_filters": []}, "file_filters is empty"),
    ],
)
def test_nothing_to_read(root, folder, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        file_pipeline(file_root=root / folder, **arguments)
