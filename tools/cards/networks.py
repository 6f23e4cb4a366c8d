"""The two networks, and their export to ONNX."""

from pathlib import Path

import torch
from torch import nn

from drivers.vision.cards.pixels import CROP_HEIGHT, CROP_WIDTH


def _layer(before: int, after: int, stride: int = 1, size: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(before, after, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layer = _layer(width, width)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + self.layer(x)


class Finder(nn.Sequential):
    """For each cell: is an index here, its offset (2), its direction (2) and its log length."""

    def __init__(self) -> None:
        super().__init__(
            _layer(3, 16, 2, 4),
            _layer(16, 32, 2),
            _layer(32, 48, 2),
            _Residual(48),
            _Residual(48),
            _layer(48, 64, size=1),
            nn.Conv2d(64, 6, 1),
        )
        self[-1].bias.data[0] = -4


class Namer(nn.Module):
    """Scores for 13 ranks, 4 suits and "is an index"; the crop's geometry; and its embedding.

    The geometry is in index lengths, in the crop's own frame: the way to the true middle (2), the
    complex log of the turn and zoom that would centre it (2), the way to the card's centre, taken
    as to the right (2), and a score for that centre lying to the left instead.
    """

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            _layer(3, 32, 2, 4),
            _layer(32, 64, 2),
            _Residual(64),
            _layer(64, 96, 2),
            _Residual(96),
            _layer(96, 128, 2),
            nn.Flatten(),
            nn.Linear(128 * 9, 192, bias=False),
            nn.BatchNorm1d(192),
            nn.ReLU(),
        )
        self.head = nn.Linear(192, 18 + 7)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        embedding = self.body(x)
        return torch.cat([self.head(embedding), embedding], 1)


def export(network: nn.Module, path: Path) -> None:
    finds = isinstance(network, Finder)
    example = torch.zeros(1, 3, *((64, 64) if finds else (CROP_HEIGHT, CROP_WIDTH)))
    free = {2: "rows", 3: "columns"} if finds else {0: "crops"}
    torch.onnx.export(
        network.eval(),
        (example,),
        path,
        input_names=["pixels"],
        dynamic_axes={"pixels": free},
        opset_version=17,
        dynamo=False,
    )
