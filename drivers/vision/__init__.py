"""Pixels in, readings out. Only the modules below this one import OpenCV."""
