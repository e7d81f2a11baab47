"""Images with objects drawn into them, and their labels in YOLO's format.

An object is a red polygon whose level tells its label, with keypoints that are green and blue dots.
"""

import numpy as np
from PIL import Image, ImageDraw

DOT_RADIUS = 3
FLIP_ORDER = (1, 0)  # the green dot is the left one, and the blue dot the right one


def red_of(label):
    return 135 + 30 * label


def draw_object(rng, label, shape):
    """Gives an image of a random size, and its object's outline and keypoints as shares."""
    size = rng.integers(110, 170, 2)
    corner, extent = rng.integers(5, 35, 2), rng.integers(60, 72, 2)
    outlines = {
        "box": [(0, 0), (1, 0), (1, 1), (0, 1)],
        "kite": [(0.4, 0), (1, 0.4), (0.5, 1), (0, 0.6)],
    }
    outline = corner + extent * np.array(outlines[shape])
    points = corner + np.round(extent * np.array([(0.3, 0.5), (0.7, 0.45)]))
    fine = 4  # drawn larger, so that a pixel's level tells how much of it is covered
    image = Image.new("RGB", (size * fine).tolist())
    canvas = ImageDraw.Draw(image)
    canvas.polygon((outline * fine - 0.5).ravel().tolist(), (red_of(label), 0, 0))
    for point, color in zip(points, [(red_of(label), 255, 0), (red_of(label), 0, 255)]):
        bounds = np.array([point - DOT_RADIUS, point + DOT_RADIUS]) * fine - [[0], [1]]
        canvas.ellipse(bounds.ravel().tolist(), color)
    return image.reduce(fine), outline / size, points / size


def write_yolo(root, kind="pose", count=4, ending="png"):
    """Image i has one object, of label i. Gives the folder of the images."""
    rng = np.random.default_rng(0)
    for folder in ("images", "labels"):
        (root / folder).mkdir(parents=True)
    for label in range(count):
        image, outline, points = draw_object(rng, label % 4, "kite" if kind == "polygon" else "box")
        image.save(root / "images" / f"{label}.{ending}", quality=95)
        box = [*outline.mean(axis=0), *np.ptp(outline, axis=0)]
        numbers = {"box": box, "polygon": outline.ravel(), "pose": [*box, *points.ravel()]}[kind]
        (root / "labels" / f"{label}.txt").write_text(" ".join(map(str, [label, *numbers])))
    return root / "images"
