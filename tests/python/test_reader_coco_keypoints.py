import base64
import zlib

import pytest

from headrace import Loader, detection
from support.coco import assert_same_epoch, read_coco, write_coco
from support.scenes import write_yolo

# Saved, with polygons, from the first object of annotations() by a release that had no keypoints.
VERSION_1 = zlib.decompress(
    base64.b64decode(
        "eNrzCHL2d/bn5WJkAAFGBgjNgEEzM6ACNih9oMTUKW/yWk5GBuwAJi4CxFxYxDH1NdgDCQcgAuIGBwac6lABM4Z+sF4o"
        "fcAhUS+rIJ0BABOZDTo="
    )
)


def annotations(keypoints=(5, 5, 2, 7, 7, 0), name="a.jpg"):
    plain = {"image_id": 1, "category_id": 5, "bbox": [1, 2, 3, 4]}
    return {
        "images": [{"id": 1, "file_name": name, "width": 20, "height": 10}],
        "categories": [{"id": 5, "keypoints": ["left", "right"]}],
        "annotations": [
            {**plain, "segmentation": [[1, 2, 4, 2, 4, 6]]},
            {**plain, "bbox": [0, 0, 0, 0], "keypoints": [9, 9, 2, 9, 9, 2]},
            {**plain, "keypoints": keypoints},
        ],
    }


def saving(folder):
    return {"save_preprocessed_annotations": True, "save_preprocessed_annotations_dir": str(folder)}


def test_keypoints_follow_their_boxes(tmp_path):
    where = write_coco(tmp_path, annotations())
    ((*_, keypoints, image_id),) = read_coco(**where, keypoints=True, ratio=True, image_ids=True)
    assert keypoints.tolist() == [[[0, 0, 0], [0, 0, 0]], [[0.25, 0.5, 2], [0, 0, 0]]]
    assert image_id.tolist() == [1]


@pytest.mark.parametrize(
    ("keypoints", "message"),
    [([1, 2], r"annotations\[2\].*in turn"), ([1, 2, "x"], "not a number")],
)
def test_wrong_keypoints_matter_only_when_they_are_read(tmp_path, keypoints, message):
    where = write_coco(tmp_path, annotations(keypoints))
    assert len(read_coco(**where)) == 1
    with pytest.raises(RuntimeError, match=message):
        read_coco(**where, keypoints=True)


def test_saved_keypoints(tmp_path):
    parts = {"keypoints": True, "polygon_masks": True, "partners": 1}
    expected = read_coco(**write_coco(tmp_path, annotations()), **parts, **saving(tmp_path))
    saved = {"file_root": str(tmp_path), "preprocessed_annotations": str(tmp_path)}
    assert len(expected[0]) == 12
    assert_same_epoch(read_coco(**saved, **parts), expected)
    path = tmp_path / "annotations.headrace"
    path.write_bytes(path.read_bytes()[:8] + b"\3" + path.read_bytes()[9:])
    with pytest.raises(RuntimeError, match="version 3, from a later Headrace"):
        read_coco(**saved)


def test_version_1_still_loads_and_is_written(tmp_path):
    first = annotations()
    del first["annotations"][1:]
    expected = read_coco(**write_coco(tmp_path, first), polygon_masks=True, **saving(tmp_path))
    assert (tmp_path / "annotations.headrace").read_bytes() == VERSION_1
    saved = {"file_root": str(tmp_path), "preprocessed_annotations": str(tmp_path)}
    assert_same_epoch(read_coco(**saved, polygon_masks=True), expected)
    with pytest.raises(RuntimeError, match="saved without keypoints"):
        read_coco(**saved, keypoints=True)


def test_scenes(tmp_path):
    where = write_coco(tmp_path, annotations(name="0.png"))
    images = write_yolo(tmp_path)

    def read(**order):
        (scene,) = detection.read_coco(
            images, where["annotations_file"], keypoints=True, flip_order=(1, 0), **order
        )
        scene = scene.flip(False, True)
        return scene.size, scene.boxes, scene.keypoints

    ((sizes, (boxes,), (keypoints,)),) = Loader(read, 1, device="cpu", framework="numpy")
    height = sizes[0, 0]
    assert boxes[1].tolist() == [1, height - 6, 4, height - 2]
    assert keypoints[1].tolist() == [[0, 0, 0], [5, height - 5, 2]]
