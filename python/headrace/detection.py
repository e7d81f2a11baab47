"""Geometric augmentations that move an image and its annotations together."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple

from . import fn, types
from ._graph import add_node, as_data_node, decoder_device
from ._records.fields import RaggedNode, marked
from ._schema import OPERATORS
from .data_node import DataNode

__all__ = ["COCO_FLIP_ORDER", "Scene", "read_coco", "read_yolo"]

# COCO's people have the nose first, and then eight pairs of left and right.
COCO_FLIP_ORDER = (0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15)

_MOSAIC_PARTNERS = 3
_GREY = 114


def _call(name: str, *inputs: Any, **arguments: Any) -> list[DataNode]:
    return add_node(OPERATORS[f"detection.{name}"], inputs, None, None, arguments)


class _Tile(NamedTuple):
    """An image of a scene, and where it lies. ``upright`` is None once it is decoded."""

    image: DataNode
    place: DataNode
    upright: bool | None

    def moved(self, matrix: DataNode, size: DataNode) -> _Tile:
        return self._replace(place=_call("move_tile", self.place, matrix, size)[0])

    def decoded(self) -> DataNode:
        if self.upright is None:
            return self.image
        image: DataNode = fn.experimental.decoders.image(
            self.image, device=decoder_device(), adjust_orientation=self.upright
        )
        return image

    def drawn(self) -> tuple[DataNode, DataNode]:
        """The pixels that can be seen, and their window. The decoder skips the rest."""
        start, end, size, window = _call("cut", self.place)
        pixels = fn.resize(
            self.decoded(), size=size, roi_start=start, roi_end=end, roi_relative=True
        )
        return pixels, window


class Scene:
    """A picture and the objects in it. Each step gives a new scene, in which both have moved.

    >>> scene = Scene(file, boxes, labels).letterbox(640).flip(fn.random.coin_flip())
    >>> scene.image(), scene.boxes, scene.labels

    A step's settings may be DataNodes, such as a function of ``fn.epoch()``. A size is a height
    and a width, or one number for both.

    Parameters
    ----------
    image
        A file's bytes; or, with ``decoded``, an HWC image.
    boxes, labels
        Rows of left, top, right and bottom; and an integer for each.
    polygons, vertices
        As ``fn.readers.coco`` gives them.
    keypoints
        For each box, rows of x, y and visibility. A visibility of 0 means that it is not labelled.
    ratio : bool
        Whether the given coordinates are shares of the image. A scene's own are in pixels.
    flip_order : list of int
        For each keypoint, the one that it becomes in a mirror, such as COCO_FLIP_ORDER.
    min_visible : float
        A step drops an object if it leaves less than this share of its area.
    fill_value : int
        Of the pixels that no image covers.
    adjust_orientation : bool
        Whether the annotations are for the image as its EXIF orientation shows it.
    """

    def __init__(
        self,
        image: DataNode,
        boxes: DataNode,
        labels: DataNode,
        polygons: DataNode | None = None,
        vertices: DataNode | None = None,
        keypoints: DataNode | None = None,
        *,
        decoded: bool = False,
        ratio: bool = False,
        flip_order: Sequence[int] | None = None,
        min_visible: float = 0.1,
        fill_value: int = _GREY,
        adjust_orientation: bool = False,
    ) -> None:
        if (polygons is None) != (vertices is None):
            raise ValueError("give polygons and vertices together")
        given = {
            "boxes": (boxes, types.FLOAT),
            "labels": (labels, types.INT32),
            "polygons": (polygons, types.INT32),
            "vertices": (vertices, types.FLOAT),
            "keypoints": (keypoints, types.FLOAT),
        }
        self._objects: dict[str, DataNode] = {
            name: fn.cast(as_data_node(node).cpu(), dtype=dtype)
            for name, (node, dtype) in given.items()
            if node is not None
        }
        self._flip_order, self._min_visible = flip_order, min_visible
        self._fill_value = fill_value
        matrix = self._show(image, None if decoded else adjust_orientation, ratio)
        self._move_objects([self], [matrix], min_visible=0)

    @property
    def size(self) -> DataNode:
        """The picture's height and width, as float32."""
        return self._size

    @property
    def boxes(self) -> DataNode:
        """Rows of left, top, right and bottom, in pixels and inside the picture."""
        return self._part("boxes")

    @property
    def labels(self) -> DataNode:
        """An int32 for each box."""
        return self._part("labels")

    @property
    def polygons(self) -> DataNode:
        """Rows of a box's index, a first vertex, and the vertex after the last."""
        return self._part("polygons")

    @property
    def vertices(self) -> DataNode:
        """Rows of x and y. The picture's border cuts the polygons."""
        return self._part("vertices")

    @property
    def keypoints(self) -> DataNode:
        """For each box, rows of x, y and visibility. One that has left the picture is zeros."""
        return self._part("keypoints")

    def image(self) -> DataNode:
        """Draws the picture, as an HWC image. Files are decoded on the pipeline's device."""
        if self._turn is None:
            return self._paste(self._tiles, self._size)
        sheet, scaling, to_sheet = _call("split", self._turn, self._size)
        pasted = self._paste([tile.moved(scaling, sheet) for tile in self._tiles], sheet)
        image: DataNode = fn.warp_affine(
            pasted, matrix=to_sheet, size=self._size, fill_value=self._fill_value
        )
        return image

    def letterbox(self, size: Any, *, enlarge: Any = True, center: Any = True) -> Scene:
        """Scales the picture to fit ``size``, keeping its proportions, and fills the rest.

        Without ``enlarge``, a small picture keeps its scale. Without ``center``, it lies at the top
        left.
        """
        step = _call("letterbox", self._size, size=size, enlarge=enlarge, center=center)
        return self._settled()._moved(*step)

    def flip(self, horizontal: Any = True, vertical: Any = False) -> Scene:
        """Mirrors the picture. Left and right keypoints swap, unless both flips happen."""
        if "keypoints" in self._objects and self._flip_order is None:
            raise ValueError("to flip keypoints, give the scene a flip_order")
        return self._moved(*_call("flip", self._size, horizontal=horizontal, vertical=vertical))

    def random_affine(
        self,
        size: Any,
        *,
        scale: Any = (1, 1),
        translate: Any = 0,
        degrees: Any = 0,
        shear: Any = 0,
    ) -> Scene:
        """Scales, turns and shears the picture about its middle, and shows ``size`` around that.

        ``scale`` is the least and the greatest factor. The others are the most, either way:
        ``translate`` as a share of ``size``, and ``degrees`` and ``shear`` as angles.
        """
        settings = {"scale": scale, "translate": translate, "degrees": degrees, "shear": shear}
        step = _call("random_affine", self._size, size=size, **settings)
        turns = any(isinstance(angle, DataNode) or angle != 0 for angle in (degrees, shear))
        return self._settled()._moved(*step, turns=turns)

    def warp(self, matrix: Any, size: Any) -> Scene:
        """Moves each point (x, y, 1) by a 2 x 3 matrix, into a picture of ``size``."""
        new_size, _ = _call("letterbox", self._size, size=size, enlarge=True, center=True)
        floats = fn.cast(as_data_node(matrix).cpu(), dtype=types.FLOAT)
        return self._settled()._moved(new_size, floats, turns=True)

    def mosaic(self, partners: Sequence[Scene], size: Any, *, probability: Any = 1) -> Scene:
        """Fits this scene and three others into ``size`` each, and lays them around a random point.

        The picture is twice as high and wide as ``size``; ``random_affine(size)`` shows its middle.
        Where ``probability`` decides against a mosaic, this scene lies alone in that middle.
        """
        if len(partners) != _MOSAIC_PARTNERS:
            raise ValueError(f"a mosaic needs {_MOSAIC_PARTNERS} partners, not {len(partners)}")
        if any(partner._objects.keys() != self._objects.keys() for partner in partners):
            raise ValueError("the scenes of a mosaic must have the same kinds of annotation")
        scenes = [scene._settled() for scene in (self, *partners)]
        sizes = (scene._size for scene in scenes)
        whole, *matrices = _call("mosaic", *sizes, size=size, probability=probability)
        mosaic = copy.copy(scenes[0])
        mosaic._size = whole
        mosaic._tiles = [
            tile.moved(matrix, whole)
            for scene, matrix in zip(scenes, matrices)
            for tile in scene._tiles
        ]
        mosaic._move_objects(scenes, matrices, self._min_visible)
        return mosaic

    def _part(self, name: str) -> DataNode:
        if name not in self._objects:
            raise AttributeError(f"the scene has no {name}: it was made without them")
        return marked(self._objects[name], RaggedNode)

    def _show(self, image: DataNode, upright: bool | None, ratio: bool = False) -> DataNode:
        """Makes the image the whole picture. Gives the matrix for its annotations."""
        if upright is None:
            shape = image.shape()
        else:
            shape = fn.experimental.peek_image_shape(image, adjust_orientation=upright)
        self._size, matrix, place = _call("start", shape, ratio=ratio)
        self._tiles = [_Tile(image, place, upright)]
        self._turn: DataNode | None = None  # what is still to be done to the tiles, by a warp
        return matrix

    def _settled(self) -> Scene:
        """Tiles cannot keep a slanted border, so a turned picture is drawn before it goes on."""
        if self._turn is None:
            return self
        settled = copy.copy(self)
        settled._show(self.image(), None)
        return settled

    def _moved(self, size: DataNode, matrix: DataNode, *, turns: bool = False) -> Scene:
        moved = copy.copy(self)
        moved._size = size
        if self._turn is not None:
            moved._turn = fn.transforms.combine(self._turn, matrix)
        elif turns:
            moved._turn = matrix
        else:
            moved._tiles = [tile.moved(matrix, size) for tile in self._tiles]
        moved._move_objects([self], [matrix], self._min_visible)
        return moved

    def _move_objects(
        self, scenes: Sequence[Scene], matrices: Sequence[DataNode], min_visible: float
    ) -> None:
        inputs = [
            node
            for scene, matrix in zip(scenes, matrices)
            for node in (matrix, *scene._objects.values())
        ]
        outputs = _call(
            "move_objects",
            self._size,
            *inputs,
            polygons="polygons" in self._objects,
            keypoints="keypoints" in self._objects,
            flip_order=self._flip_order,
            min_visible=min_visible,
        )
        self._objects = dict(zip(self._objects, outputs))

    def _paste(self, tiles: Sequence[_Tile], size: DataNode) -> DataNode:
        pixels, windows = zip(*(tile.drawn() for tile in tiles))
        joined = fn.cat(*windows)
        return _call("paste", *pixels, size=size, windows=joined, fill_value=self._fill_value)[0]


def _read(reader: Any, arguments: dict[str, Any], **settings: Any) -> list[Scene]:
    for name in ("flip_order", "min_visible", "fill_value", "adjust_orientation"):
        if name in arguments:
            settings[name] = arguments.pop(name)
    names = ["image", "boxes", "labels"]
    names += ["polygons", "vertices"] if arguments.get("polygon_masks") else []
    names += ["keypoints"] if arguments.get("keypoints") else []
    outputs = reader(**arguments)
    return [
        Scene(**dict(zip(names, outputs[first:])), **settings)
        for first in range(0, len(outputs), len(names))
    ]


def read_yolo(file_root: Any = None, **arguments: Any) -> list[Scene]:
    """Gives a sample's scene, and then those of its ``partners``.

    It takes the arguments of ``fn.readers.yolo``, and a Scene's ``flip_order``, ``min_visible``,
    ``fill_value`` and ``adjust_orientation``, which is True here.
    """
    arguments["file_root"] = file_root
    return _read(fn.readers.yolo, arguments, ratio=True, adjust_orientation=True)


def read_coco(file_root: Any, annotations_file: Any = None, **arguments: Any) -> list[Scene]:
    """As ``read_yolo``, for ``fn.readers.coco``. EXIF orientation is ignored by default."""
    for name in ("ltrb", "ratio", "masks", "pixelwise_masks", "image_ids", "save_img_ids"):
        if name in arguments:
            raise TypeError(f"read_coco has no {name}: make a Scene from fn.readers.coco instead")
    arguments.update(file_root=file_root, annotations_file=annotations_file, ltrb=True, ratio=False)
    return _read(fn.readers.coco, arguments)
