"""`card-camera` and `wheel-camera`. Having no byte stream, these only name their parts."""

from drivers.protocol import Protocol
from drivers.vision.camera.device import Camera
from drivers.vision.camera.settings import CardCameraSettings, WheelCameraSettings


class CardCameraProtocol(Protocol[CardCameraSettings]):
    """A camera that reads cards by their faces or barcodes."""

    reads = "cards"
    settings_type = CardCameraSettings
    device_type = Camera


class WheelCameraProtocol(Protocol[WheelCameraSettings]):
    """A fixed camera over a roulette wheel."""

    reads = "wheel"
    settings_type = WheelCameraSettings
    device_type = Camera
