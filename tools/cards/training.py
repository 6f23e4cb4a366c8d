"""Batches, losses and the training loop."""

import cmath
import copy
import math
import random
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional as F

from drivers.vision.cards.pixels import INDEX_LENGTH, STRIDE, crop_batch, evenly_lit, upright_crop
from tools.cards.networks import Finder, Namer, export
from tools.cards.scenes import AXIS_X, CARD, CENTRE_X, RIGHT, SCENE, SIZE, VISIBLE, X

SHOWN, HIDDEN = 0.74, 0.55
"""An index is one to read above the first share of it in view, and none below the second."""
WINDOW = 192


def _point(rows: np.ndarray, column: int) -> np.ndarray:
    return rows[:, column] + 1j * rows[:, column + 1]


def _shrunk(images: np.ndarray, rows: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    """Four scenes in one. Seen from too far off, a column of pips looks like an index."""
    fours = images.reshape(-1, 2, 2, SIZE, SIZE, 3).swapaxes(2, 3)
    sheets = (four.reshape(2 * SIZE, 2 * SIZE, 3) for four in fours)
    small = [cv2.resize(sheet, (SIZE, SIZE), interpolation=cv2.INTER_AREA) for sheet in sheets]
    rows = rows.copy()
    rows[:, SCENE], quarter = np.divmod(rows[:, SCENE], 4)
    rows[:, X:RIGHT] /= 2
    for column in (X, CENTRE_X):
        rows[:, column : column + 2] += np.c_[quarter % 2, quarter // 2] * SIZE / 2 - 0.25
    return small, rows


def _enlarged(images: np.ndarray, rows: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    """The middles of some scenes. Seen from too close, so does the ornament of a court card."""
    middles = images[: len(images) // 12, SIZE // 4 : -SIZE // 4, SIZE // 4 : -SIZE // 4]
    rows = rows[rows[:, SCENE] < len(middles)]
    rows[:, X:RIGHT] *= 2
    for column in (X, CENTRE_X):
        rows[:, column : column + 2] += 0.5 - SIZE / 2
    # One near the new edge may be cut, so it is neither to be read nor to be refused.
    edge = abs(rows[:, X : X + 2] - SIZE / 2).max(1) > SIZE / 2 - 28
    rows[edge, VISIBLE] = np.minimum(rows[edge, VISIBLE], SHOWN)
    return [cv2.resize(m, (SIZE, SIZE), interpolation=cv2.INTER_CUBIC) for m in middles], rows


class Scenes:
    def __init__(self, work: Path, shards: range) -> None:
        self.images, labels = [], []
        for shard in shards:
            with np.load(work / "scenes" / f"{shard}.npz") as file:
                images, rows = file["images"], file["labels"].astype(float)
            for more, their_rows in (
                (images, rows),
                _shrunk(images, rows),
                _enlarged(images, rows),
            ):
                labels.append(their_rows.copy())
                labels[-1][:, SCENE] += len(self.images)
                self.images.extend(more)
        rows = np.vstack(labels)
        self.scene, self.card = rows[:, SCENE].astype(int), rows[:, CARD].astype(int)
        self.middle, self.axis = _point(rows, X), _point(rows, AXIS_X)
        self.centre, self.right = _point(rows, CENTRE_X), rows[:, RIGHT]
        self.first = np.searchsorted(self.scene, np.arange(len(self.images) + 1))
        length, visible = abs(self.axis), rows[:, VISIBLE]
        self.readable = (self.card >= 0) & (visible > SHOWN) & (length > 15) & (length < 54)
        self.false = (self.card < 0) | (visible < HIDDEN) | (length < 11)
        self.positives = np.flatnonzero(self.readable)
        self.decoys = np.flatnonzero((self.card < 0) & (visible > SHOWN) & (length > 14))
        self.covered = np.flatnonzero((visible < HIDDEN) & (visible > 0) & (length > 14))
        self.mistakes: list[tuple[int, complex, complex]] = []

    def rows(self, scene: int) -> slice:
        return slice(self.first[scene], self.first[scene + 1])

    def near_an_index(self, scene: int, middle: complex, axis: complex) -> bool:
        rows = self.rows(scene)
        near = abs(self.middle[rows] - middle) < 0.33 * abs(self.axis[rows])
        near &= abs(np.log(abs(self.axis[rows] / axis))) < 0.55
        return bool((near & ~self.false[rows]).any())

    def collect_mistakes(self, finder: Finder, count: int) -> None:
        """What the finder takes for an index is what the namer must learn to refuse."""
        for scene in random.sample(range(len(self.images)), count):
            with torch.no_grad():
                cells = finder(_finder_input([evenly_lit(self.images[scene])]))[0]
            peaks = (cells[:1] == F.max_pool2d(cells[:1], 3, 1, 1))[0] & (cells[0] > -2.8)
            for row, column in peaks.nonzero().tolist():
                _, dx, dy, ux, uy, size = cells[:, row, column].tolist()
                middle = complex(column + 0.5 + dx, row + 0.5 + dy) * STRIDE
                axis = cmath.rect(INDEX_LENGTH * math.exp(size), math.atan2(uy, ux))
                if not self.near_an_index(scene, middle, axis):
                    self.mistakes.append((scene, middle, axis))


def _finder_input(images: list[np.ndarray]) -> torch.Tensor:
    return torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2).float().div_(64).sub_(2)


def finder_loss(finder: Finder, scenes: Scenes, batch: int = 12) -> torch.Tensor:
    steps = (np.arange(WINDOW // STRIDE) + 0.5) * STRIDE
    grid = steps[None] + 1j * steps[:, None]
    target = np.zeros((batch, 8, *grid.shape), np.float32)
    images = []
    for n in range(batch):
        scene = random.randrange(len(scenes.images))
        x, y = random.randint(0, SIZE - WINDOW), random.randint(0, SIZE - WINDOW)
        images.append(evenly_lit(scenes.images[scene][y : y + WINDOW, x : x + WINDOW]))
        rows = scenes.rows(scene)
        real = np.flatnonzero(~scenes.false[rows]) + rows.start
        if not len(real):
            continue
        distances = abs(scenes.middle[real, None, None] - complex(x, y) - grid)
        nearest = real[distances.argmin(0)]
        offset, axis = scenes.middle[nearest] - complex(x, y) - grid, scenes.axis[nearest]
        heat = np.exp(-(abs(offset) ** 2) / (2 * (3.5 + 0.06 * abs(axis)) ** 2))
        readable, way = scenes.readable[nearest], axis / abs(axis)
        ignored = ~readable & (abs(offset) < 0.4 * abs(axis) + 6)
        heat = np.minimum(heat * 1.25, 1) * readable
        size = np.log(abs(axis) / INDEX_LENGTH)
        target[n] = (
            heat,
            offset.real / STRIDE,
            offset.imag / STRIDE,
            way.real,
            way.imag,
            size,
            ignored,
            heat > 0.25,
        )
    cells, wanted = finder(_finder_input(images)), torch.from_numpy(target)
    heat, weight = wanted[:, 0], wanted[:, 0] * wanted[:, 7]
    missed = F.binary_cross_entropy_with_logits(cells[:, 0], heat, reduction="none")
    missed = missed * (cells[:, 0].sigmoid() - heat).abs() * (1 - wanted[:, 6])
    shape = F.smooth_l1_loss(cells[:, 1:], wanted[:, 1:6], reduction="none", beta=0.1)
    shape = (shape * torch.tensor([0.6, 0.6, 1, 1, 1.5])[:, None, None]).sum(1) * weight
    return torch.stack([1.5 * missed.sum(), shape.sum()]) / weight.sum().clamp(min=1)


def _noise(real: float, imaginary: float) -> complex:
    return complex(random.gauss(0, real), random.gauss(0, imaginary))


def _positive(scenes: Scenes) -> tuple[np.ndarray, list[float]]:
    row, slack = random.choice(scenes.positives), random.choice((0.4, 0.7, 1, 1.6))
    zoom = _noise(0.11, 0.15) * slack
    axis = scenes.axis[row] / cmath.exp(zoom)
    shift = _noise(0.06, 0.07) * slack
    middle = scenes.middle[row] - shift * axis * -1j
    centre = (scenes.centre[row] - scenes.middle[row]) / (scenes.axis[row] * -1j)
    across = -centre.real if scenes.right[row] else centre.real
    geometry = [shift.real, shift.imag, zoom.real, zoom.imag, across, centre.imag]
    crop = upright_crop(scenes.images[scenes.scene[row]], middle, axis)
    return crop, [scenes.card[row], *geometry, scenes.right[row]]


def _negative(scenes: Scenes) -> np.ndarray:
    while True:
        kind = random.random()
        if kind < 0.55 and scenes.mistakes:
            scene, middle, axis = random.choice(scenes.mistakes)
        elif kind < 0.6:
            scene = random.randrange(len(scenes.images))
            middle = complex(random.uniform(0, SIZE), random.uniform(0, SIZE))
            axis = cmath.rect(random.uniform(16, 48), random.uniform(0, 7))
        else:
            pool = (
                scenes.decoys
                if kind < 0.74
                else scenes.covered
                if kind < 0.82
                else scenes.positives
            )
            row = random.choice(pool)
            scene, middle, axis = scenes.scene[row], scenes.middle[row], scenes.axis[row]
            if kind > 0.92:  # upside down, a six would pass for a nine
                axis *= cmath.rect(1, random.choice((math.pi, random.uniform(1.2, 5.1))))
                middle += _noise(0.1, 0.1) * axis
                return upright_crop(
                    scenes.images[scene], middle, axis * cmath.exp(_noise(0.1, 0.1))
                )
            if pool is scenes.positives:
                middle += axis * cmath.rect(random.uniform(0.4, 1.5), random.uniform(0, 7))
                axis *= random.uniform(0.8, 2)
        if not scenes.near_an_index(scene, middle, axis):
            middle += _noise(0.04, 0.04) * axis
            return upright_crop(scenes.images[scene], middle, axis * cmath.exp(_noise(0.1, 0.1)))


def namer_loss(namer: Namer, scenes: Scenes, real: int = 88, false: int = 40) -> torch.Tensor:
    crops, labels = zip(*(_positive(scenes) for _ in range(real)), strict=True)
    batch = torch.from_numpy(crop_batch([*crops, *(_negative(scenes) for _ in range(false))]))
    out = namer(batch.contiguous(memory_format=torch.channels_last))
    wanted = torch.from_numpy(np.float32(labels))
    card, found = wanted[:, 0].long(), out[:real]
    off = F.smooth_l1_loss(found[:, 18:24], wanted[:, 1:7], reduction="none", beta=0.05).mean(0)
    return torch.stack([
        F.cross_entropy(found[:, :13], card // 4),
        F.cross_entropy(found[:, 13:17], card % 4),
        2 * F.binary_cross_entropy_with_logits(out[:, 17], (torch.arange(len(out)) < real).float()),
        (off * torch.tensor([2, 2, 1.5, 1.5, 0.6, 0.6])).sum(),
        0.4 * F.binary_cross_entropy_with_logits(found[:, 24], wanted[:, 7]),
    ])  # fmt: skip


class _Muon(torch.optim.Optimizer):
    """Momentum, orthogonalised. Torch's own takes no convolutions."""

    def __init__(self, weights) -> None:
        super().__init__(weights, {"lr": 0.0})

    @torch.no_grad()
    def step(self) -> None:
        rate = self.param_groups[0]["lr"]
        for weight in self.param_groups[0]["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            momentum.lerp_(weight.grad, 0.08)
            x = weight.grad.lerp(momentum, 0.92).flatten(1)
            x /= x.norm() + 1e-7
            for _ in range(4):
                gram = x @ x.T
                x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
            weight.mul_(1 - rate * 0.02).sub_(x.view(weight.shape), alpha=rate)


def train(
    network, loss_of, scenes: Scenes, steps: int, rate: float, out: Path, until: float
) -> None:
    """Anneals over `steps`, or by the Unix time `until` if that comes sooner. Saves as it goes."""
    network.to(memory_format=torch.channels_last).train()
    hidden = [p for p in network.parameters() if p.ndim > 1][1:-1]
    others = [p for p in network.parameters() if all(p is not h for h in hidden)]
    optimisers = {_Muon(hidden): rate, torch.optim.AdamW(others, weight_decay=0.0): rate / 4}
    began, recent = time.time(), []
    for step in range(1, steps + 1):
        progress = min(max(step / steps, (time.time() - began) / (until - began)), 1)
        losses = loss_of(network, scenes)
        network.zero_grad()
        losses.sum().backward()
        for optimiser, peak in optimisers.items():
            optimiser.param_groups[0]["lr"] = peak * min(step / 50, 1.005 - progress)
            optimiser.step()
        recent.append(losses.detach())
        if step % 500 == 0 or progress == 1:
            mean = torch.stack(recent).mean(0).numpy().round(3)
            print(f"{out.name} step {step}, {time.time() - began:.0f} s: {mean}", flush=True)
            recent.clear()
            torch.save(network.state_dict(), out.with_suffix(".pt"))
            plain = copy.deepcopy(network).to(memory_format=torch.contiguous_format)
            export(plain, out.with_suffix(".onnx"))
        if progress == 1:
            return
