"""The virtual wheel camera: seeded wheels and spins, drawn as a camera would see them."""

from drivers.vision.wheel.virtual.camera import FilmedSpin, VirtualWheel
from drivers.vision.wheel.virtual.motion import Mishap

__all__ = ["FilmedSpin", "Mishap", "VirtualWheel"]
