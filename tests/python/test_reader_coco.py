import json
from pathlib import Path

import pytest

from support.coco import assert_same_epoch, random_annotations, read_coco, write_coco


def one_image(*objects, **fields):
    return {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 4, "height": 2, **fields}],
        "categories": [{"id": 8}, {"id": 5}],
        "annotations": [
            {"image_id": 1, "category_id": 8, "bbox": [1, 0, 2, 1], **each} for each in objects
        ],
    }


def with_ids(annotations, change):
    for image in annotations["images"]:
        image["id"] = change(image["id"])
    for each in annotations["annotations"]:
        each["image_id"] = change(each["image_id"])
    return annotations


def test_gives_bytes_boxes_labels_and_id(tmp_path):
    files = write_coco(tmp_path, one_image({"category_id": 5}, {"bbox": [0, 0, 0.05, 1]}))
    ((contents, *others),) = read_coco(**files, ratio=True, ltrb=True, image_ids=True)
    assert contents.tobytes() == b"a.jpg"
    assert [each.tolist() for each in others] == [[[0.25, 0, 0.75, 0.5]], [2], [1]]


def test_the_greater_label_wins_and_runs_of_one_label_add_up(tmp_path):
    annotations = one_image(
        {"category_id": 5, "segmentation": [[1, 0, 3, 0, 3, 1, 1, 1]]},
        {"segmentation": {"size": [2, 4], "counts": [0, 4, 4]}},
        {"segmentation": {"size": [2, 4], "counts": "71"}},
    )
    ((*_, mask),) = read_coco(**write_coco(tmp_path, annotations), pixelwise_masks=True, ratio=True)
    assert mask[..., 0].tolist() == [[1, 2, 2, 0], [1, 1, 0, 1]]


@pytest.mark.parametrize("change", [str, float, lambda id_: id_ + 2**60])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_ids_and_encodings_do_not_matter(tmp_path, change, encoding):
    expected = read_coco(**write_coco(tmp_path, random_annotations()))
    files = write_coco(tmp_path, with_ids(random_annotations(), change), encoding)
    assert_same_epoch(read_coco(**files), expected)


def test_images_with_text_ids_are_read_as_listed(tmp_path):
    annotations = random_annotations()
    names = [image["file_name"] for image in annotations["images"]]
    expected = read_coco(**write_coco(tmp_path, annotations), images=names)
    files = write_coco(tmp_path, with_ids(annotations, "frame-{}".format))
    assert_same_epoch(read_coco(**files), expected)


@pytest.mark.parametrize("mask", [[], [[]], None, {}])
def test_an_empty_segmentation_keeps_its_box(tmp_path, mask):
    files = write_coco(tmp_path, one_image({"segmentation": mask}, width=4.0))
    ((_, boxes, _, polygons, vertices),) = read_coco(**files, polygon_masks=True, ratio=True)
    assert boxes.tolist() == [[0.25, 0, 0.5, 0.5]]
    assert (polygons.shape, vertices.shape) == ((0, 3), (0, 2))


@pytest.mark.parametrize(
    ("fields", "message"), [({"image_id": 2}, "are ignored"), ({"category_id": 2}, "get label 0")]
)
def test_unlisted_ids_give_a_warning(tmp_path, fields, message):
    with pytest.warns(UserWarning, match=f"1 annotations {message}"):
        read_coco(**write_coco(tmp_path, one_image({}, fields)))


@pytest.mark.parametrize(
    ("annotations", "options", "message"),
    [
        (one_image({}, {"bbox": [1, 2]}), {}, r"line \d+, column \d+: annotations\[1\]: \"bbox\""),
        (one_image({"bbox": [0, 0, float("nan"), 1]}), {}, "coordinate NaN"),
        (one_image(id=2**40), {"image_ids": True}, '"a.jpg" does not fit in int32'),
        (one_image({}, width=None), {"ratio": True}, "no width or height"),
        (one_image(), {"skip_empty": True}, "no images with objects"),
        (one_image(), {"images": ["b.jpg"]}, '"b.jpg", which is not listed'),
        (one_image({"segmentation": {"counts": [1, 90]}}), {"pixelwise_masks": True}, "91 pixels"),
    ],
)
def test_mistakes_are_named(tmp_path, annotations, options, message):
    with pytest.raises(RuntimeError, match=message):
        read_coco(**write_coco(tmp_path, annotations), **options)


def rewrite_boxes(files, box):
    path = Path(files["annotations_file"])
    path.write_text(json.dumps(json.loads(path.read_bytes())).replace("[1, 0, 2, 1]", box))


def test_values_as_other_tools_write_them(tmp_path):
    polygon = [index / 100 for index in range(300)]
    mask = {"size": {"counts": [[]]}, "counts": [1, 7]}
    objects = {"iscrowd": False, "segmentation": [[], polygon]}, {"segmentation": mask}
    crowds = {"iscrowd": True}, {"iscrowd": "1"}
    files = write_coco(tmp_path, one_image(*objects, *crowds, width="4", file_name='é "😀".jpg'))
    rewrite_boxes(files, "[1, /* y */ 0, 2e0, 1,]")
    options = {"include_iscrowd": False, **files}
    ((_, boxes, _, _, vertices),) = read_coco(polygon_masks=True, **options)
    assert boxes.tolist() == [[1, 0, 2, 1]] * 2
    assert vertices.ravel().tolist() == pytest.approx(polygon)
    assert read_coco(ratio=True, **options)[0][1][0].tolist() == [0.25, 0, 0.5, 0.5]


@pytest.mark.parametrize(
    "box, cause",
    [("[" * 100_000, "nested 129 deep"), ("[1, 0, 2, oops]", "not valid JSON")],
    ids=["deep", "word"],
)
def test_invalid_json_is_located(tmp_path, box, cause):
    files = write_coco(tmp_path, one_image({}))
    rewrite_boxes(files, "\n" + box)
    with pytest.raises(RuntimeError, match=rf"line 2, column \d+: .*{cause}"):
        read_coco(**files)


def test_a_file_that_is_cut_short_is_refused(tmp_path):
    files = write_coco(tmp_path, one_image({"note": 'a "b"', "segmentation": [[0, 0, 1, 1]]}))
    path = Path(files["annotations_file"])
    text = path.read_text()
    for length in range(1, len(text), 7):
        path.write_text(text[:length])
        with pytest.raises(RuntimeError, match=r"annotations\.json: line"):
            read_coco(**files)


def test_saved_annotations_read_alike_and_damage_is_noticed(tmp_path):
    folder = str(tmp_path)
    expected = read_coco(
        **write_coco(tmp_path, random_annotations()),
        ratio=True,
        skip_empty=True,
        pixelwise_masks=True,
        save_preprocessed_annotations=True,
        save_preprocessed_annotations_dir=folder,
    )
    saved = {"file_root": folder, "preprocessed_annotations": folder, "pixelwise_masks": True}
    assert_same_epoch(read_coco(**saved), expected)
    path = tmp_path / "annotations.headrace"
    contents = path.read_bytes()
    for damaged in (contents[:-1], contents[:99] + b"\xff" + contents[100:], b""):
        path.write_bytes(damaged)
        with pytest.raises(RuntimeError, match="damaged"):
            read_coco(**saved)
