import numpy as np
import pytest

from headrace import Pipeline, fn
from support import to_arrays

BOX = "3 0.5 0.5 0.5 0.25"
TRIANGLE = "1.0 0.25 0 0.75 0.5 0.25 1"


def write(root, labels, folder="images/train"):
    """Each image's file holds its name. One whose label is None has no label file."""
    for name, text in labels.items():
        image = root / folder / name
        label = (root / folder.replace("images", "labels") / name).with_suffix(".txt")
        for path in (image, label):
            path.parent.mkdir(parents=True, exist_ok=True)
        image.write_text(name)
        if text is not None:
            label.write_bytes(text if isinstance(text, bytes) else text.encode())
    return root / folder


def pipeline_of(count, on_error="raise", **arguments):
    with Pipeline(count, 1, None, seed=1, on_error=on_error) as pipeline:
        pipeline.set_outputs(*fn.readers.yolo(**arguments))
    return pipeline


def read(count=1, **arguments):
    outputs = map(to_arrays, pipeline_of(count, **arguments).run())
    return [[bytes(file).decode(), *map(np.ndarray.tolist, rest)] for file, *rest in zip(*outputs)]


def test_boxes_and_polygons(tmp_path):
    folder = write(tmp_path, {"a.b.JPG": f"{BOX}\n{TRIANGLE}\n"})
    boxes = [[0.25, 0.375, 0.75, 0.625], [0.25, 0, 0.75, 1]]
    assert read(file_root=folder) == [["a.b.JPG", boxes, [3, 1]]]
    polygons, vertices = read(file_root=folder, polygon_masks=True)[0][3:]
    assert (polygons, vertices) == ([[1, 0, 3]], [[0.25, 0], [0.75, 0.5], [0.25, 1]])


def test_keypoints(tmp_path):
    folder = write(tmp_path, {"a.jpg": f"{BOX} 0.5 0.25 1 0.5 0.5 0\n{BOX} -1 -1 0.75 1"})
    assert read(file_root=folder, keypoints=2)[0][3] == [
        [[0.5, 0.25, 1], [0, 0, 0]],
        [[0, 0, 0], [0.75, 1, 2]],
    ]


def test_background_images(tmp_path):
    labels = {"a.jpg": None, "b.jpg": "", "c.jpg": "\ufeff \r\n", "d/e.png": BOX}
    found = read(4, file_root=write(tmp_path, labels))
    assert [(name, each) for name, _, each in found] == list(zip(labels, [[], [], [], [3]]))


def test_a_set_without_labels_warns(tmp_path):
    with pytest.warns(UserWarning, match=r"no image has a label file.*labels/train/a\.txt"):
        read(file_root=write(tmp_path, {"a.jpg": None}))


@pytest.mark.parametrize("folder", ["images", "train/images", "my_images/x", "side by side"])
def test_layouts(tmp_path, folder, monkeypatch):
    root = tmp_path / "images" if "/images" in f"/{folder}" else tmp_path
    write(root, {"a.jpg": BOX}, folder)
    if folder == "my_images/x":
        (root / folder / "a.txt").write_text(BOX)
    (root / "train.txt").write_text(f"./{folder}/a.jpg\n")
    monkeypatch.chdir(root)
    for where in ({"file_root": root / folder}, {"file_root": folder}, {"file_list": "train.txt"}):
        assert read(**where)[0][2] == [3]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_files_as_editors_save_them(tmp_path, encoding, newline):
    saved = f"{BOX} {newline}{newline}\t" + TRIANGLE.replace(" ", "\t ")
    folder = write(tmp_path, {"a.jpg": f"{BOX}\n{TRIANGLE}\n", "b.jpg": saved.encode(encoding)})
    clean, other = read(2, file_root=folder, polygon_masks=True)
    assert other[1:] == clean[1:]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("cat 0.5 0.5 0.1 0.1", '"cat" is not a number'),
        ("0 0,5 0,5 0,1 0,1", '"0,5" is not a number'),
        ("0 nan 0.5 0.1 0.1", '"nan" is not a number'),
        ("-1 0.5 0.5 0.1 0.1", "the class is -1"),
        ("0.5 0.5 0.5 0.1 0.1", "the class is 0.5"),
        ("0 320 240 50 50", "320 is no coordinate"),
        ("0 0.5 0.5 -0.1 0.1", "the box has a negative width"),
        ("0 0.5 0.5 0.1 0.1 0.9", "5 numbers follow the class"),
        ("0", "0 numbers follow the class"),
    ],
)
def test_a_wrong_line_is_named(tmp_path, line, message):
    folder = write(tmp_path, {"a.jpg": f"{BOX}\r\n\r\n{line}"})
    with pytest.raises(RuntimeError, match=f"labels/train/a.txt, line 3: {message}"):
        read(file_root=folder)


def test_a_wrong_count_of_keypoints_is_named(tmp_path):
    with pytest.raises(RuntimeError, match=r"line 1: 4 numbers .* 17 keypoints have 38, or 55"):
        read(file_root=write(tmp_path, {"a.jpg": BOX}), keypoints=17)


def test_a_broken_link_is_no_background(tmp_path):
    folder = write(tmp_path, {"a.jpg": None, "b.jpg": BOX})
    (tmp_path / "labels/train/a.txt").symlink_to("gone")
    with pytest.raises(RuntimeError, match=r"labels/train/a\.txt"):
        read(file_root=folder)


@pytest.mark.filterwarnings("ignore:replaced the bad sample")
def test_partners_bring_their_own_labels_and_a_bad_one_is_named(tmp_path):
    labels = {f"{i}.jpg": f"{i} 0.5 0.5 1 1" for i in range(9)}
    folder = write(tmp_path, {**labels, "9.jpg": "wrong"})
    pipeline = pipeline_of(40, "replace", file_root=folder, partners=2)
    outputs = [to_arrays(batch) for batch in pipeline.run()]
    for files, found in zip(outputs[::3], outputs[2::3]):
        assert [bytes(file).decode() for file in files] == [f"{each[0]}.jpg" for each in found]
        assert len({each[0] for each in found}) > 6
    assert {bad.source for bad in pipeline.bad_samples()} == {str(folder / "9.jpg")}
