"""The value of `match` that suits the Pillow that is installed."""

import PIL

PILLOW = "pillow13" if int(PIL.__version__.split(".")[0]) >= 13 else "pillow12"
