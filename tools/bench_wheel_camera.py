"""Measures the wheel camera: `real` footage, `rendered` spins, and `speed` at 720p.

Each part prints JSON, and exits with 1 if it misses its target.
"""

import csv
import json
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

import click
import cv2
import numpy as np

from drivers import readings
from drivers.vision import files
from drivers.vision.wheel import WheelTracker, layout, read_still
from drivers.vision.wheel.pixels import Array
from drivers.vision.wheel.virtual import VirtualWheel

Change = Callable[[Array], Array]

# The number ring's width in each recording, in pixels.
RINGS = {"studio_oblique": 318, "studio_top_landing": 226, "studio_top_orbit": 622}
SPINS_PER_WHEEL = 10


def warped(degrees: float, tilt: float = 0) -> Change:
    """Turned, then seen from `tilt` degrees aside as if it were a flat print."""

    def change(image: Array) -> Array:
        height, width = image.shape[:2]
        side = int(np.hypot(height, width))
        turn = np.vstack([cv2.getRotationMatrix2D((0, 0), degrees, 1), (0, 0, 1)])
        lean = np.diag([1, np.cos(np.radians(tilt)), 1])
        lean[2, 1] = -np.sin(np.radians(tilt)) / (1.5 * side)
        centred = np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]])
        placed = np.array([[1, 0, side / 2], [0, 1, side / 2], [0, 0, 1]])
        return cv2.warpPerspective(image, placed @ lean @ turn @ centred, (side, side))

    return change


def tinted(*gains: float) -> Change:
    return lambda image: cv2.transform(image, np.diag(gains))


def recompressed(quality: int) -> Change:
    def change(image: Array) -> Array:
        data = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
        return np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))

    return change


def changes(recording: str) -> dict[str, Change]:
    scale = 200 / RINGS[recording] if recording in RINGS else 0.4

    def shrunk(image: Array) -> Array:
        return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)

    return {
        "as recorded": lambda image: image,
        "rotated 37": warped(37),
        "rotated 200": warped(200),
        "tilted 25": warped(0, 25),
        "rotated 90, tilted 30": warped(90, 30),
        "warm": tinted(0.8, 0.95, 1.15),
        "cool": tinted(1.2, 1.0, 0.85),
        "dim": tinted(0.6, 0.6, 0.6),
        "ring 200 px": shrunk,
        "JPEG 40": recompressed(40),
        "all at once": lambda image: recompressed(60)(
            shrunk(tinted(0.9, 1, 1.1)(warped(115, 15)(image)))
        ),
        "mirrored": lambda image: cv2.flip(image, 1),
    }


def table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def report(figures: dict[str, object]) -> None:
    click.echo(json.dumps(figures))


def judge_stills(folder: Path, change: str) -> Counter[str]:
    details = {row["file"]: row for row in table(folder / "details.csv")}
    tally = Counter(resting=0, read=0, wrong=0)
    for row in table(folder / "labels.csv"):
        detail = details[row["file"]]
        pocket, _ = read_still(
            changes(detail["group"])[change](files.read_still(folder / row["file"]))
        )
        if row["pocket"] != "none" and detail["ring"] == "whole":
            tally["resting"] += 1
            tally["read"] += str(pocket) == row["pocket"]
        if pocket is not None and str(pocket) != row["pocket"]:
            tally["wrong"] += 1
            click.echo(f"{change}: {row['file']} read as {pocket}", err=True)
    return tally


def judge_clip(folder: Path, row: dict[str, str], change: str) -> float | str:
    """Seconds from the labelled rest to the right call, or else `none` or `wrong`."""
    path = folder / row["file"]
    tracker, changed = WheelTracker(mid_spin=True), changes(path.stem)[change]
    for number, seconds, frame in files.read_video(path):
        for reading in tracker.feed(changed(frame), seconds):
            if isinstance(reading, readings.Pocket):
                if str(reading.pocket) != row["result"]:
                    return "wrong"
                return round((number - int(row["settle_frame"])) / float(row["fps"]), 2)
    return "none"


@click.group()
def main() -> None:
    cv2.setNumThreads(1)


@main.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def real(folder: Path) -> None:
    """The labelled stills and clips in FOLDER, as recorded and transformed."""
    met = True
    for change in changes(""):
        stills = judge_stills(folder, change)
        rows = table(folder / "clips" / "clips.csv")
        clips = {row["file"]: judge_clip(folder / "clips", row, change) for row in rows}
        on_target = not stills["wrong"] and "wrong" not in clips.values()
        if change != "mirrored":
            delays = [clips[row["file"]] for row in rows if row["result"] != "none"]
            on_target &= stills["read"] >= 0.85 * stills["resting"]
            on_target &= all(isinstance(delay, float) and delay <= 1.5 for delay in delays)
        report({"change": change, **stills, **clips, "on_target": on_target})
        met &= on_target
    sys.exit(not met)


def spread(values: Iterable[float]) -> dict[str, float]:
    least, median, p99, most = np.percentile(list(values) or [np.nan], [0, 50, 99, 100]).round(2)
    return {"least": least, "median": median, "p99": p99, "most": most}


@main.command()
@click.option("--spins", default=3000, show_default=True)
@click.option("--seed", default=30_000, show_default=True, help="Of the first wheel.")
@click.option("--size", default=(400, 320), type=(int, int), show_default=True)
@click.option("--fps", default=10, show_default=True)
def rendered(spins: int, seed: int, size: tuple[int, int], fps: int) -> None:
    """Whole spins from launch to result. Each wheel is found unaided, then spun ten times."""
    tally: Counter[str] = Counter(right=0, wrong=0, unanswered=0, short_notice=0)
    stills: Counter[str] = Counter(right=0, wrong=0, unanswered=0, empty=0, empty_but_read=0)
    delays, notices = [], []
    for number in range(spins):
        if number % SPINS_PER_WHEEL == 0:
            wheel, calibration = VirtualWheel(seed + number // SPINS_PER_WHEEL, size), None
        pocket = layout.ORDERS[wheel.cells][number % wheel.cells]
        spin = wheel.spin(seed * SPINS_PER_WHEEL + number, pocket)
        tracker = WheelTracker(calibration)
        outcome: readings.Reading | None = None
        for t in np.arange(0, spin.duration, 1 / fps).tolist():
            for reading in tracker.feed(spin.frame(t), t):
                if isinstance(reading, readings.Pocket | readings.NoSpin | readings.Unsure):
                    outcome = reading
                elif isinstance(reading, readings.WheelStatus) and reading.phase == "closing":
                    notices.append(spin.dropped - t)
                    tally["short_notice"] += int(notices[-1] < 3)
            if outcome:
                break
        calibration = tracker.calibration
        verdict = "unanswered"
        if isinstance(outcome, readings.Pocket):
            verdict = "right" if outcome.pocket == pocket else "wrong"
            delays.append(t - spin.rested)
        tally[verdict] += 1
        if verdict != "right":
            click.echo(f"spin {number}: {verdict}: {outcome} {tracker.doubt}", err=True)
        if number % SPINS_PER_WHEEL == 0:
            seen, _ = read_still(spin.frame(spin.rested + 1))
            stills["unanswered" if seen is None else "right" if seen == pocket else "wrong"] += 1
            empty, _ = read_still(spin.frame(spin.launched - 0.2))
            stills["empty" if empty is None else "empty_but_read"] += 1
        if number % 100 == 99:
            click.echo(f"{number + 1} spins: {dict(tally)}", err=True)
    report(
        {"spins": spins, **tally, "stills": stills}
        | {"seconds_rest_to_call": spread(delays), "seconds_closing_to_drop": spread(notices)}
    )
    sys.exit(tally["wrong"] > 0 or tally["unanswered"] > 0.01 * spins)


@main.command()
def speed() -> None:
    """CPU time for each frame of three spins at 1280x720 and 30 frames a second."""
    tracking, drawing, finding = [], [], []
    for seed in range(3):
        spin, tracker = VirtualWheel(seed, (1280, 720)).spin(seed, 17), WheelTracker()
        for t in np.arange(0, spin.duration, 1 / 30).tolist():
            began = time.process_time()
            frame = spin.frame(t)
            drawn, calibrated = time.process_time(), tracker.calibration is not None
            tracker.feed(frame, t)
            (tracking if calibrated else finding).append(1000 * (time.process_time() - drawn))
            drawing.append(1000 * (drawn - began))
    share = float(np.mean(tracking)) * 30 / 1000
    report(
        {"frames": len(tracking), "share_of_a_core": round(share, 3)}
        | {"track_ms": spread(tracking), "find_ms": spread(finding), "render_ms": spread(drawing)}
    )
    sys.exit(share > 0.5)


if __name__ == "__main__":
    main()
