"""Card faces to train on: the packaged decks, designs drawn at random, and cards that are none."""

import random
import string
from dataclasses import dataclass
from pathlib import Path
from random import choice, randint, uniform

import cv2
import numpy as np

from tools.cards import art
from tools.cards.art import RANKS, SUITS
from tools.cards.glyphs import drawn_pip, lettering, other_symbol, rank_mask, stamp, trimmed

W, H, MARGIN = 200, 280, 8
NO_CARD = -1
FOUR_INDEX_DECKS = ("bonded", "dondorf")
CASINO_DECKS = ("2color", "2color-bf", "aguilar", "anglo", "anglo_modern", "anglo_poker", "bonded")
WORDS = """JOKER Poker CASINO BLACKJACK PAYS 3 TO 2 Dealer must stand on 17 INSURANCE 25 100 500
5 10 Bank PLAYER 8 9 6 4 7 A K Q J Tie Ante Quality No.92 Made in 1984 Alt Shift"""
# Pips of the upper half and the middle row, as (column, row), each from -1 to 1.
_CORNERS, _SIDES, _INNER = [(-1, -1), (1, -1)], [(-1, 0), (1, 0)], [(-1, -1 / 3), (1, -1 / 3)]
_LAYOUTS = {
    "2": ([(0, -1)], []),
    "3": ([(0, -1)], [(0, 0)]),
    "4": (_CORNERS, []),
    "5": (_CORNERS, [(0, 0)]),
    "6": (_CORNERS, _SIDES),
    "7": (_CORNERS, [*_SIDES, (0, -0.5)]),
    "8": ([*_CORNERS, (0, -0.5)], _SIDES),
    "9": (_CORNERS + _INNER, [(0, 0)]),
    "T": ([*_CORNERS, *_INNER, (0, -2 / 3)], []),
}


@dataclass
class Face:
    """`index` is the upper left one: x, top, bottom, half its width. `card` counts by rank."""

    image: np.ndarray
    card: int
    index: tuple[float, float, float, float]
    four: bool

    def __post_init__(self) -> None:
        cover = np.zeros((H + 2 * MARGIN, W + 2 * MARGIN), np.uint8)
        r = randint(6, 14)
        near, far = (MARGIN + r, MARGIN + r), (MARGIN + W - r - 1, MARGIN + H - r - 1)
        cv2.rectangle(cover, near, far, 255, -1)
        cv2.rectangle(cover, near, far, 255, 2 * r)
        shadow = np.roll(
            cv2.blur(cover, (choice((5, 9)),) * 2), (randint(-3, 3), randint(-3, 3)), (0, 1)
        )
        padded = cv2.copyMakeBorder(self.image, *[MARGIN] * 4, cv2.BORDER_CONSTANT)
        alpha = cv2.max(cover, cv2.convertScaleAbs(shadow, alpha=uniform(0.1, 0.8)))
        self.image = np.dstack([cv2.copyTo(padded, cover), alpha])
        self.half = cv2.resize(self.image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def colour(low: int = 0, high: int = 255) -> tuple[int, int, int]:
    return randint(low, high), randint(low, high), randint(low, high)


def _blots(card: np.ndarray):
    ink = (card[..., 1] < 150).astype(np.uint8)
    _, labels, boxes, centres = cv2.connectedComponentsWithStats(ink)
    return labels, boxes, centres


def _find_index(ace_of_hearts: np.ndarray) -> tuple[float, float, float, float]:
    _, boxes, centres = _blots(ace_of_hearts)
    corner = [
        (box, centre)
        for box, centre in zip(boxes[1:], centres[1:], strict=True)
        if centre[0] < 0.22 * art.WIDTH and centre[1] < 0.45 * art.HEIGHT and box[4] > 150
    ]
    (rank, _), (pip, centre) = sorted(corner, key=lambda blot: -blot[0][4] / blot[0][3] ** 0.5)[:2]
    top, bottom = min(rank[1], pip[1]), max(rank[1] + rank[3], pip[1] + pip[3])
    return tuple(v * W / art.WIDTH for v in (centre[0], top, bottom, max(rank[2], pip[2]) / 2))


def _middle_pip(three: np.ndarray) -> np.ndarray:
    labels, _, _ = _blots(three)
    return trimmed(np.uint8(labels == labels[art.HEIGHT // 2, art.WIDTH // 2]) * 255)


class Printer:
    def __init__(self, work: Path) -> None:
        self.decks = {path.stem: np.load(path) for path in sorted(work.glob("decks/*.npy"))}
        self.indices = {name: _find_index(deck[1]) for name, deck in self.decks.items()}
        self.fonts = art.fonts(work)
        self.pips = {
            suit: [_middle_pip(deck[8 + n]) for deck in self.decks.values()]
            + [drawn_pip(suit) for _ in range(60)]
            for n, suit in enumerate(SUITS)
        }
        self.extras = [card for deck in self.decks.values() for card in deck[52:]]

    def any(self) -> Face:
        makers = (self.packaged, self.drawn, self.lookalike, self.back_or_joker)
        return random.choices(makers, (22, 64, 8, 6))[0]()

    def _deck_name(self) -> str:
        return choice([*self.decks, *CASINO_DECKS])

    def court(self, card: int) -> np.ndarray:
        name = self._deck_name()
        x, y = (85, 90) if name in ("2color-bf", "ornamental") else (56, 50)
        return self.decks[name][card, y:-y, x:-x]

    def packaged(self) -> Face:
        name, card = self._deck_name(), random.randrange(52)
        image = cv2.resize(self.decks[name][card], (W, H), interpolation=cv2.INTER_AREA)
        if random.random() < 0.4:
            image = cv2.erode(image, np.ones((2, 2), np.uint8))
        if random.random() < 0.7:  # real cards have no printed outline
            image = cv2.copyMakeBorder(
                image[3:-3, 3:-3], *[3] * 4, cv2.BORDER_CONSTANT, value=(252,) * 3
            )
        image = cv2.convertScaleAbs(image, alpha=uniform(0.8, 0.92), beta=uniform(5, 25))
        return Face(image, card, self.indices[name], name in FOUR_INDEX_DECKS)

    def back_or_joker(self) -> Face:
        image = cv2.resize(choice(self.extras), (W, H), interpolation=cv2.INTER_AREA)
        image = image[..., random.sample(range(3), 3)] if random.random() < 0.5 else image
        return Face(image, NO_CARD, (18, 12, uniform(55, 90), 10), False)

    def lookalike(self) -> Face:
        """Jokers, foreign letters, and the numbered cards of other games."""
        paper = colour(225) if random.random() < 0.75 else colour()
        image = np.full((H, W, 3), paper, np.uint8)
        ink = choice((colour(0, 50), (40, 30, 200), colour()))
        font, size = choice(self.fonts), uniform(22, 44)
        x, top, width = 8 + size * 0.4, uniform(8, 18), size * uniform(0.5, 0.8)
        rank = rank_mask(font, choice(RANKS), width, size)
        column = choice((
            [lettering(font, letter) for letter in "JOKER"],
            [rank],
            [rank, other_symbol()],
            [rank, other_symbol()],
            [rank, lettering(font, choice(string.ascii_uppercase + string.digits))],
            [lettering(font, choice("VDRBCEHMNPWX$")), choice(self.pips[choice(SUITS)])],
            [choice(self.pips[choice(SUITS)])] * 2,
        ))  # fmt: skip
        for n, mask in enumerate(column):
            height = size * (0.75 if n else 1)
            stamp(image, mask, x, top + size * (0.5 + n * 0.97), width, height, ink)
        image = np.minimum(image, image[::-1, ::-1])
        middle = choice((rank, other_symbol(), choice(self.pips["D"])))
        stamp(image, middle, W / 2, H / 2, uniform(50, 110), uniform(60, 130), ink)
        return Face(image, NO_CARD, (x, top, top + 1.85 * size, width / 2), False)

    def drawn(self) -> Face:
        card = random.randrange(52)
        rank, suit = RANKS[card // 4], SUITS[card % 4]
        red = (randint(10, 75), randint(10, 65), randint(150, 245))
        ink = red if suit in "HD" else tuple(np.add(colour(0, 12), randint(5, 45)))
        if random.random() < 0.2:  # faded, or washed out by a lamp
            ink = tuple(np.add(ink, np.subtract(255, ink) * uniform(0.1, 0.5)))
        paper = tuple(np.subtract(255, colour(0, 14)) - randint(0, 12))
        jumbo = random.random() < 0.3
        four = random.random() < (0.2 if jumbo else 0.42)
        height = uniform(38, 60) if jumbo else uniform(20, 37)
        width = height * (uniform(0.48, 0.8) if jumbo else uniform(0.45, 0.9))
        pip_width = min(width * uniform(0.72, 1.2), height * 0.85)
        pip_height = pip_width * uniform(1, 1.55)
        top = uniform(7, 20)
        x = uniform(4, 13) + width * 0.55
        bottom = top + height * uniform(1.06, 1.25) + pip_height
        inner = x + max(width, pip_width) / 2
        width *= {"T": uniform(1, 1.45), "J": uniform(0.65, 1)}.get(rank, uniform(0.92, 1.1))

        pip = choice(self.pips[suit])
        half = np.full((H, W, 3), 255, np.uint8)
        stamp(
            half,
            rank_mask(choice(self.fonts), rank, width, height),
            x,
            top + height / 2,
            width,
            height,
            ink,
        )
        stamp(half, pip, x, bottom - pip_height / 2, pip_width, pip_height, ink)
        if four:
            reach = int(2 * x) + 4
            half[:, W - reach + 4 :] = half[:, : reach - 4]
        image = self._body(half, card, pip, ink, inner, bottom, jumbo)
        image = cv2.multiply(image, (*map(float, paper), 0), scale=1 / 255)
        return Face(image, card, (x, top, bottom, max(width, pip_width) / 2), four)

    def _body(self, half, card, pip, ink, inner, bottom, jumbo) -> np.ndarray:
        """Adds the middle of the card to its upper indices, and turns them to make the lower."""
        rank = RANKS[card // 4]
        size = uniform(20, 30) if jumbo else uniform(30, 44)
        tall = size * uniform(1.05, 1.3)
        left = int(inner + uniform(1, 8))
        top = randint(35, 65) if jumbo else randint(14, 36)
        body = np.full((H, W, 3), 255, np.uint8)
        upper, middle = _LAYOUTS.get(rank, ([], []))
        across = max(W / 2 - inner - size * uniform(0.45, 0.8), size * 0.6)
        down = H / 2 - top - tall * 0.6
        if rank in "JQK":
            if not jumbo and random.random() < 0.25:  # the figure runs under the index
                cv2.rectangle(body, (left // 2, top), (W - left // 2, H - top), colour(0, 110))
                body[: int(bottom) + 6] = body[H - int(bottom) - 6 :] = 255
            figure = cv2.resize(
                self.court(card), (W - 2 * left, H - 2 * top), interpolation=cv2.INTER_AREA
            )
            body[top : H - top, left : W - left] = figure[:, :: choice((1, -1))]
            if random.random() < 0.6:
                side = choice((1, 1, -1)) * (left + size * 0.55 - W / 2)
                for turn in (1, -1):
                    spot = W / 2 + turn * side, H / 2 + turn * (top + tall * 0.6 - H / 2)
                    stamp(body, np.full((4, 4), 255, np.uint8), *spot, size, tall * 1.1, (255,) * 3)
                    stamp(body, pip[::turn], *spot, size * 0.85, tall * 0.85, ink)
        elif rank == "A":
            scale = uniform(1, 2.4)
            stamp(body, pip, W / 2, H / 2, size * scale, tall * scale, ink)
            if random.random() < 0.3:
                words = lettering(choice(self.fonts), choice(WORDS.split()))
                stamp(body, words, W / 2, H * 0.8, 70, 12, ink)
        if random.random() < (0.7 if rank in "JQK" else 0.4 if jumbo else 0.04):
            if jumbo and rank not in "JQK" and random.random() < 0.6:
                area = body[top : H - top, left : W - left]
                area[:] = np.minimum(area, (randint(160, 230), 240, 250))
            cv2.rectangle(body, (left, top), (W - left, H - top), colour(0, 130), choice((1, 1, 2)))
        for target, places in ((half, upper), (body, middle)):
            for column, row in places:
                stamp(target, pip, W / 2 + column * across, H / 2 + row * down, size, tall, ink)
        return cv2.min(cv2.min(half, cv2.flip(half, -1)), body)
