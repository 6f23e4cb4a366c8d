"""A camera in the table's process: it watches the child, and serves the technician's page."""

import itertools
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from drivers.config import DeviceSettings
from drivers.device import Arrival, BaseDevice, LinkDown, LinkUp, Post
from drivers.vision.camera import messages as msg
from drivers.vision.camera.child import child_process
from drivers.vision.camera.folder import CameraFolder
from drivers.vision.camera.settings import CameraSettings
from drivers.vision.camera.zones import Zones, checked_zones

_START_SECONDS = 60
_SILENT_SECONDS = 1.8
_HUNG_SECONDS = 6
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.25, 30
_POLL_SECONDS = 0.05
_ANSWER_SECONDS = 5
_MOST_REQUESTS = 16


class CameraBusy(Exception):
    """The child process gave no answer. It is starting, or is about to be restarted."""


class Camera(BaseDevice):
    """Any thread may call any method. Only `counters`, `model` and `compare` never wait."""

    def __init__(self, name: str, settings: DeviceSettings, post: Post) -> None:
        super().__init__(name, settings, post)
        if not isinstance(settings, CameraSettings) or not settings.data_dir:
            raise ValueError("a camera's settings come from CameraSettings.for_table")
        self.counters = msg.Counters()
        self.model: msg.ModelInUse | None = None
        # The table sets this. A spin that went unread is given up only once its round is over.
        self.in_play = True
        self._settings, self._post = settings, post
        self._folder = CameraFolder(Path(settings.data_dir), name)
        self._online: bool | None = None
        self._fault: str | None = None
        self._restarts = 0
        self._requests: deque[msg.Request] = deque(maxlen=_MOST_REQUESTS)
        self._answers: dict[int, Future[msg.Answer]] = {}
        self._ids = itertools.count()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name=f"camera {name}", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()

    def preview(self) -> msg.Preview | None:
        """The newest frame, with what is seen in it, even while the link is down for want of zones.

        None if there has been no frame. Raises `CameraBusy`.
        """
        return self._ask(msg.WantPreview).preview

    def compare(self, truth: msg.Truth) -> None:
        """Counts agreement with a round's result, and keeps its cards as samples."""
        self._requests.append(truth)

    def _ask(self, request: Callable[[int], msg.Request]) -> msg.Answer:
        id_ = next(self._ids)
        answer = self._answers[id_] = Future[msg.Answer]()
        self._requests.append(request(id_))
        try:
            return answer.result(_ANSWER_SECONDS)
        except TimeoutError:
            raise CameraBusy(f"{self.name} does not answer: try again") from None
        finally:
            del self._answers[id_]

    def _run(self) -> None:
        pause = _FIRST_PAUSE_SECONDS
        while True:
            began = time.monotonic()
            try:
                with child_process() as child:
                    child.send((self.name, self._settings))
                    self._watch(child)
            except (EOFError, OSError):
                self._set_fault(self._fault or "the camera's process ended")
            except Exception as error:
                self._set_fault(f"the driver failed with {type(error).__name__}")
            if time.monotonic() - began > _LONGEST_PAUSE_SECONDS:
                pause = _FIRST_PAUSE_SECONDS
            if self._stopping.wait(pause):
                return
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
            self._restarts += 1

    def _watch(self, child: Connection) -> None:
        """Returns when the child is to be killed."""
        heard, in_play = time.monotonic() + _START_SECONDS, True
        while not self._stopping.is_set():
            silent = time.monotonic() - heard
            if child.poll(_POLL_SECONDS):
                report = child.recv()
                self._take(report)
                if isinstance(report, msg.Pulse):
                    heard = time.monotonic()
            elif silent > _SILENT_SECONDS:
                self._set_fault("the camera's process hangs")
                if silent > _HUNG_SECONDS:
                    return
            if not 0 <= silent < _SILENT_SECONDS:
                continue
            if in_play != self.in_play:
                in_play = self.in_play
                child.send(msg.InPlay(in_play))
            while self._requests:
                request = self._requests.popleft()
                # Whoever has been told that the camera is busy does not expect a later effect.
                if isinstance(request, msg.Truth) or request.id in self._answers:
                    child.send(request)

    def _take(self, report: msg.Report) -> None:
        match report:
            case msg.Pulse(fault, counters):
                self.counters = replace(counters, restarts=self._restarts)
                self._set_fault(fault)
            case msg.Read(at, readings) if self._online:
                self._post(Arrival(self.name, at, readings))
            case msg.Answer(id_) if answer := self._answers.get(id_):
                answer.set_result(report)
            case msg.ModelInUse() if report != self.model:
                self.model = report
                if self._online is not None:
                    self._post_model()

    def _set_fault(self, fault: str | None) -> None:
        first, now = self._online is None, time.monotonic()
        if first or fault != self._fault:
            self._post(LinkDown(self.name, now, fault) if fault else LinkUp(self.name, now))
        self._online, self._fault = fault is None, fault
        if first:
            self._post_model()

    def _post_model(self) -> None:
        if self.model:
            self._post(Arrival(self.name, time.monotonic(), (self.model,)))


class CardCamera(Camera):
    def zones(self) -> Zones:
        """Raises `CameraFileError`, a ValueError, if the file is damaged."""
        return self._folder.zones()

    def set_zones(self, zones: Mapping[str, Sequence[Sequence[float]]]) -> None:
        """Replaces them all; they are in use within a second. A ValueError says what is wrong."""
        self._folder.save_zones(checked_zones(zones))


class WheelCamera(Camera):
    def calibration(self) -> dict[str, Any] | None:
        """The tracker's `Calibration` as JSON values, or None while the wheel is being sought."""
        return self._folder.calibration()

    def set_calibration(self, calibration: dict[str, Any]) -> None:
        """Raises `CameraBusy`, or a ValueError that says what is wrong."""
        self._calibrate(calibration)

    def find_wheel(self) -> None:
        """Forgets the calibration. The link is down until the wheel is found again."""
        self._calibrate(None)

    def _calibrate(self, calibration: dict[str, Any] | None) -> None:
        if refusal := self._ask(lambda id_: msg.SetCalibration(id_, calibration)).refusal:
            raise ValueError(refusal)
