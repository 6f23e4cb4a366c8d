"""Pixels in, readings out. Only the modules below this one import OpenCV."""

import os

MOST_PIXELS = 120_000_000

# OpenCV reads this as it loads, and then refuses a larger picture from its header alone.
os.environ.setdefault("OPENCV_IO_MAX_IMAGE_PIXELS", str(MOST_PIXELS))
