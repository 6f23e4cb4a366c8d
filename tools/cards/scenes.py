"""Renders training scenes: cards on clutter, seen by a poor camera, with every index labelled."""

import math
import random
from pathlib import Path
from random import choice, randint, uniform

import cv2
import numpy as np

from tools.cards.faces import MARGIN, NO_CARD, WORDS, Face, H, Printer, W, colour
from tools.cards.glyphs import lettering, stamp

SIZE, SHARD = 256, 1000
# A label's columns. The axis runs from the top of the rank to the foot of the pip.
SCENE, X, Y, AXIS_X, AXIS_Y, CENTRE_X, CENTRE_Y, RIGHT, CARD, VISIBLE = range(10)
_GRID = np.array([(x, y) for y in np.linspace(0.04, 0.96, 8) for x in (-0.8, -0.3, 0.3, 0.8)])


def chance(p: float) -> bool:
    return random.random() < p


def _field(columns: int, rows: int, size: int = SIZE) -> np.ndarray:
    coarse = np.random.rand(rows, columns).astype(np.float32)
    return cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC)


def _move(x: float, y: float, angle: float = 0, sx: float = 1, sy: float = 1) -> np.ndarray:
    c, s = math.cos(angle), math.sin(angle)
    return np.array([[c * sx, -s * sy, x], [s * sx, c * sy, y], [0, 0, 1]])


def _project(matrix: np.ndarray, points) -> np.ndarray:
    return cv2.perspectiveTransform(np.asarray(points, np.float64).reshape(1, -1, 2), matrix)[0]


def _texture(printer: Printer) -> np.ndarray:
    """Felt, wood, carpet, patterned cloth, or print."""
    kind = random.randrange(6)
    if kind == 0:
        tile = cv2.resize(printer.court(randint(40, 51)), (randint(40, 300), randint(40, 300)))
        tile = np.tile(tile[..., random.sample(range(3), 3)], (8, 8, 1))[:SIZE, :SIZE]
        return cv2.convertScaleAbs(tile, alpha=uniform(0.3, 1))
    grain = _field(randint(30, 200), randint(3, 10) if kind == 1 else randint(30, 200))
    mix = grain * uniform(0, 1) + _field(randint(3, 30), randint(3, 30)) * uniform(0, 0.7)
    if kind == 2:
        mix = np.clip((_field(randint(8, 60), randint(8, 60)) - 0.5) * 8, 0, 1)
    base = np.float32(choice((colour(), colour(0, 70), colour(190), (60, 110, 25), (50, 90, 150))))
    other = np.float32(colour()) if kind == 2 else base * uniform(0.2, 1) + uniform(0, 50)
    image = np.clip(base + (other - base) * mix[..., None], 0, 255).astype(np.uint8)
    for _ in range(choice((0, 0, 4, 25))):
        ends = [(randint(-50, 300), randint(-50, 300)) for _ in range(2)]
        shape = choice((cv2.line, cv2.rectangle))
        shape(image, *ends, colour(), randint(1, 6), cv2.LINE_AA)
    font, ink, size = choice(printer.fonts), choice((colour(0, 60), colour())), uniform(8, 30)
    for _ in range(choice((0, 0, 5, 40))):
        word = lettering(font, choice(WORDS.split()))
        width = size * word.shape[1] / word.shape[0]
        stamp(image, word, uniform(0, SIZE), randint(0, 16) * size * 1.3, width, size, ink)
    return image


def _chip(image, owner, printer: Printer, radius: int) -> None:
    centre, body = (randint(0, SIZE), randint(0, SIZE)), colour()
    cv2.circle(image, centre, radius, body, -1, cv2.LINE_AA)
    cv2.circle(owner, centre, radius, 0, -1)
    rim, turn = (int(radius * 0.87),) * 2, uniform(0, 60)
    for start in range(0, 360, choice((45, 60))):
        cv2.ellipse(image, centre, rim, turn, start, start + 15, colour(220), max(radius // 5, 1))
    cv2.circle(image, centre, int(radius * 0.6), colour(190), -1, cv2.LINE_AA)
    value = lettering(choice(printer.fonts), choice(("5", "10", "25", "100", "2")))
    stamp(image, value, *centre, radius * 0.7, radius * 0.6, colour(0, 90))


def _fingers(image, owner, width: int) -> None:
    skin = np.array((uniform(0.5, 0.75), uniform(0.68, 0.82), 1)) * uniform(80, 240)
    start, angle = np.random.rand(2) * SIZE, uniform(0, 7)
    for n in range(randint(1, 3)):
        along = np.array((math.cos(angle + n * 0.15), math.sin(angle + n * 0.15)))
        tip = start + n * width * along[::-1] * (-1, 1)
        ends = np.int32(tip).tolist(), np.int32(tip - along * width * 4).tolist()
        cv2.line(image, *ends, (skin * 0.7).tolist(), width, cv2.LINE_AA)
        cv2.line(image, *ends, skin.tolist(), int(width * 0.8), cv2.LINE_AA)
        cv2.line(owner, *ends, 0, width)


def _lay(image, owner, face: Face, matrix: np.ndarray, number: int) -> None:
    m = MARGIN
    corners = _project(matrix, [(-m, -m), (W + m, -m), (W + m, H + m), (-m, H + m)])
    x0, y0 = np.clip(corners.min(0), 0, SIZE).astype(int)
    x1, y1 = np.clip(corners.max(0) + 1, 0, SIZE).astype(int)
    if x1 <= x0 or y1 <= y0:
        return
    source, to_card = face.image, _move(-m, -m)
    if cv2.contourArea(np.float32(corners)) < 0.25 * W * H:
        source, to_card = face.half, _move(0.5 - m, 0.5 - m, 0, 2, 2)
    warped = cv2.warpPerspective(source, _move(-x0, -y0) @ matrix @ to_card, (x1 - x0, y1 - y0))
    cover = warped[..., 3] * np.float32(1 / 255)
    ink = cv2.convertScaleAbs(cv2.cvtColor(warped, cv2.COLOR_BGRA2BGR), alpha=uniform(0.9, 1.03))
    image[y0:y1, x0:x1] = cv2.blendLinear(ink, image[y0:y1, x0:x1], cover, 1 - cover)
    np.putmask(owner[y0:y1, x0:x1], cover > 0.85, number)


def _labels(owner, face: Face, matrix: np.ndarray, number: int) -> list[list[float]]:
    x, top, bottom, reach = face.index
    rows = []
    for right in (0, 1) if face.four else (0,):
        column = W - x if right else x
        points = np.vstack([
            [(column, top), (column, bottom), (W / 2, H / 2)],
            _GRID * (reach, bottom - top) + (column, top),
        ])  # fmt: skip
        for turned in (points, (W, H) - points):
            seen = _project(matrix, turned)
            middle = (seen[0] + seen[1]) / 2
            if middle.min() < 0 or middle.max() >= SIZE:
                continue
            spots = np.rint(seen[3:]).astype(int)
            clipped = spots.clip(0, SIZE - 1)
            shown = (owner[clipped[:, 1], clipped[:, 0]] == number) & (spots == clipped).all(1)
            visible = min(shown[:20].mean(), shown[20:].mean())
            rows.append([*middle, *(seen[1] - seen[0]), *seen[2], right, face.card, visible])
    return rows


def _photograph(image: np.ndarray, length: float, noise: np.ndarray) -> np.ndarray:
    """Light, lens, sensor and compression, never so harsh that an index of `length` is lost."""
    light = 1 - np.random.rand(4, 4, 1) * choice((0.1, 0.3, 0.55))
    tint = 1 - np.random.rand(3) * choice((0.08, 0.2, 0.2, 0.55))
    level = choice((uniform(0.75, 1.3), uniform(0.75, 1.15), uniform(0.25, 0.8)))
    lit = cv2.resize(np.float32(light * tint / tint.max() * level), (SIZE, SIZE))
    if chance(0.25):
        shade = np.full((32, 32, 3), 255, np.uint8)
        cv2.fillPoly(shade, [np.random.randint(-16, 48, (4, 2))], (randint(110, 210),) * 3)
        image = cv2.multiply(image, cv2.resize(shade, (SIZE, SIZE)), scale=1 / 255)
    if chance(0.3):
        glare = np.uint8(np.random.rand(5, 5) ** 3 * uniform(50, 190)).repeat(3).reshape(5, 5, 3)
        image = ~cv2.multiply(~image, ~cv2.resize(glare, (SIZE, SIZE)), scale=1 / 255)
    image = cv2.GaussianBlur(image, (0, 0), 0.3 + random.random() ** 2 * length * 0.04)
    if chance(0.15):
        streak = np.zeros((9, 9), np.float32)
        dx, dy = (round(uniform(-1, 1) * length * 0.045) for _ in range(2))
        cv2.line(streak, (4 - dx, 4 - dy), (4 + dx, 4 + dy), 1)
        image = cv2.filter2D(image, -1, streak / streak.sum())
    image = cv2.multiply(image, lit, dtype=cv2.CV_8U)
    x, y = randint(0, SIZE), randint(0, SIZE)
    grain = noise[y : y + SIZE, x : x + SIZE]
    image = cv2.addWeighted(image, 1, grain, random.random() ** 2 * 0.3 * level, 0, dtype=cv2.CV_8U)
    if chance(0.35):
        amount = uniform(0.4, 1.6)
        image = cv2.addWeighted(
            image, 1 + amount, cv2.blur(image, (choice((3, 5)),) * 2), -amount, 0
        )
    if chance(0.4):
        grey, keep = cv2.transform(image, np.full((3, 3), 1 / 3)), uniform(0.5, 1.3)
        image = cv2.addWeighted(image, keep, grey, 1 - keep, 0)
    image = cv2.LUT(image, np.uint8(np.linspace(0, 1, 256) ** uniform(0.7, 1.4) * 255))
    if chance(0.8):
        quality = (cv2.IMWRITE_JPEG_QUALITY, randint(35 if length > 24 else 60, 92))
        image = cv2.imdecode(cv2.imencode(".jpg", image, quality)[1], cv2.IMREAD_COLOR)
    return image


def _scene(printer: Printer, faces: list[Face], ground: np.ndarray, noise: np.ndarray):
    spin = cv2.getRotationMatrix2D((SIZE / 2, SIZE / 2), uniform(0, 360), uniform(0.9, 1.8))
    image = cv2.warpAffine(ground, spin, (SIZE, SIZE), borderMode=cv2.BORDER_REFLECT)
    owner = np.zeros((SIZE, SIZE), np.uint8)
    length = 17 * (46 / 17) ** random.random()
    squash = choice((uniform(0.9, 1), uniform(0.7, 1), uniform(0.45, 0.85))) ** 0.5
    tilt = np.eye(3)
    tilt[2, :2] = np.random.uniform(-5e-4, 5e-4, 2)
    view = _move(SIZE / 2, SIZE / 2, uniform(0, 7), 1 / squash, squash) @ tilt
    laid = []
    for _ in range(randint(2, 4) if length > 28 else randint(3, 5)):
        first = choice(faces)
        span = first.index[2] - first.index[1]
        scale = length / span
        place = _move(uniform(-100, 100), uniform(-100, 100), uniform(0, 7), scale, scale)
        place = view @ place @ _move(-uniform(0, 80), -uniform(0, 120))
        gap = first.index[0] + first.index[3]
        step = choice((
            _move(uniform(gap, 110), uniform(-25, 70), uniform(-0.15, 0.15)),
            _move(uniform(gap, 60), uniform(-12, 6), uniform(0.05, 0.35)),
            _move(W + uniform(0, 30), uniform(-20, 20), uniform(-0.1, 0.1)),
        ))  # fmt: skip
        face = first
        for _ in range(choice((1, 1, 2, 3, 4))):
            laid.append((face, place @ _move(0, 0, 0, uniform(0.9, 1.03), 1)))
            _lay(image, owner, *laid[-1], len(laid))
            place = place @ step
            face = min(random.sample(faces, 4), key=lambda f: abs(f.index[2] - f.index[1] - span))
    if chance(0.2):
        _chip(image, owner, printer, int(length * uniform(0.6, 1.1)))
    if chance(0.15):
        _fingers(image, owner, int(length * uniform(0.6, 1)))
    rows = [row for n, card in enumerate(laid, 1) for row in _labels(owner, *card, n)]
    return _photograph(image, length, noise), rows


def render(work: Path, seed: int, shards: range) -> None:
    """Writes `work/scenes/N.npz`. A shard depends only on the seed and its number."""
    random.seed(seed)
    printer = Printer(work)
    (work / "scenes").mkdir(exist_ok=True)
    for shard in shards:
        random.seed(f"{seed} {shard}")
        np.random.seed((seed, shard))
        faces = [printer.any() for _ in range(SHARD)]
        grounds = [_texture(printer) for _ in range(SHARD // 8)]
        noise = np.int8(np.random.normal(0, 30, (2 * SIZE, 2 * SIZE, 3)).clip(-127, 127))
        scenes = [_scene(printer, faces, choice(grounds), noise) for _ in range(SHARD)]
        labels = np.float32([[n, *row] for n, (_, rows) in enumerate(scenes) for row in rows])
        partial = work / "scenes" / f"{shard}.partial"
        with partial.open("wb") as file:
            np.savez(file, images=np.stack([image for image, _ in scenes]), labels=labels)
        partial.rename(partial.with_suffix(".npz"))
        print(f"shard {shard}: {(labels[:, CARD] != NO_CARD).sum()} indices", flush=True)
