import pytest
from nvidia import dali

from support.coco import assert_same_epoch, random_annotations, read_coco, write_coco


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ltrb": True, "ratio": True, "skip_empty": True, "image_ids": True},
        {"avoid_class_remapping": True, "include_iscrowd": False, "size_threshold": 4.0},
        {"polygon_masks": True, "ratio": True, "image_ids": True},
        {"masks": True, "save_img_ids": True},
        {"num_shards": 3, "shard_id": 1, "stick_to_shard": True},
    ],
    ids=",".join,
)
def test_outputs_equal_dalis(tmp_path, options):
    arguments = {**write_coco(tmp_path, random_annotations()), **options}
    assert_same_epoch(read_coco(**arguments), read_coco(dali, **arguments))


def test_chosen_images_equal_dalis(tmp_path):
    annotations = random_annotations()
    names = [annotations["images"][index]["file_name"] for index in (4, 2, 4, 0)]
    arguments = {**write_coco(tmp_path, annotations), "images": names, "image_ids": True}
    assert_same_epoch(read_coco(**arguments), read_coco(dali, **arguments))


def test_masks_of_lone_objects_equal_dalis(tmp_path):
    annotations = random_annotations(image_count=300, most_objects=1)
    arguments = {**write_coco(tmp_path, annotations), "pixelwise_masks": True}
    assert_same_epoch(read_coco(**arguments), read_coco(dali, **arguments))
