"""Reads the folder that the player writes (docs/formats/script.md). It may have come back from another machine."""

import re
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glide.api.table import calls_by_opcode
from glide.errors import AssetError
from glide.external.protocol import LOG_NAME, PROGRESS_NAME, Activity

_MAX_LINE_BYTES = 4096
_PROGRESS = struct.Struct("<4I")
_MESSAGE = re.compile(r"(differs|error|fatal) ([0-9]{1,10}) (\S+) ?(.*)")
_FLOAT_BITS = re.compile(r"float 0x([0-9a-f]{1,8})\b")
_BUFFER = re.compile(
    r"buffer ([0-9]{1,10}) (frame-[0-9]+(?:-unfinished)?\.(color|aux)\.([0-9]{1,4})x([0-9]{1,4})\.raw)"
)


class Message(NamedTuple):
    """Something about one call. An error that the library called harmless is no `difference`."""

    index: int  # type: ignore[assignment]
    call: str
    text: str
    is_difference: bool


class BufferFile(NamedTuple):
    path: Path
    width: int
    height: int

    def check(self) -> None:
        size = 2 * self.width * self.height
        if not self.path.is_file() or self.path.stat().st_size != size:
            raise AssetError(f"{self.path}: the player wrote {size:,} bytes here, but the file is gone or has changed")

    def read(self) -> NDArray[np.uint16]:
        self.check()
        return np.fromfile(self.path, "<u2").reshape(self.height, self.width)


@dataclass
class FrameFiles:
    number: int
    buffers: dict[str, BufferFile] = field(default_factory=dict)


class Progress(NamedTuple):
    activity: int
    index: int  # type: ignore[assignment]
    opcode: int
    steps: int


def find_entry(folder: Path, name: str) -> Path:
    """A copy from a FAT disk may have changed the case of a name."""
    if not (folder / name).exists() and folder.is_dir():
        return next((entry for entry in folder.iterdir() if entry.name.lower() == name.lower()), folder / name)
    return folder / name


class PlayerOutput:
    """It can be read while the player is still writing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.identity: int | None = None
        self.about: str | None = None  # What the library said of itself.
        self.stop: str | None = None  # Why the player gave up.
        self.has_ended = False
        self._offset = 0
        self._frame: FrameFiles | None = None

    @property
    def exists(self) -> bool:
        return find_entry(self.folder, LOG_NAME).is_file()

    def read_on(self, *, is_last_time: bool) -> Iterator[Message | FrameFiles]:
        """What is new in the log. The last time, a frame comes even if its aux buffer was never read."""
        for line in self._new_lines():
            if entry := self._parse(line):
                yield entry
        if is_last_time and self._frame:
            yield self._take_frame()

    def progress(self) -> Progress | None:
        path = find_entry(self.folder, PROGRESS_NAME)
        with suppress(OSError, struct.error):
            if path.is_file():
                with path.open("rb") as file:
                    return Progress._make(_PROGRESS.unpack(file.read(_PROGRESS.size)))
        return None

    def failure(self, cause: str, api: int, place: Callable[[int], str], name: str) -> str:
        """A message that says where the player ended. `place` starts one about a call, and `name` is the trace's."""
        cause, progress = self.stop or cause, self.progress()
        if progress is None or progress.activity not in list(Activity) or not (progress.opcode or progress.activity):
            return f"{name}: {cause}"
        call = calls_by_opcode(api).get(progress.opcode)
        function, at = call.name if call else "a call", place(progress.index)
        return {
            Activity.OWN_WORK: f"{at}: after {function}, {cause}",
            Activity.LOADING: f"{name}: while the library was being loaded, {cause}",
            Activity.CALLING: f"{at}: in {function}, {cause}",
            Activity.REBUILDING: f"{at}: in {function}, which the player added to rebuild the state, {cause}",
            Activity.READING: f"{at}: while the frame was being read back after {function}, {cause}",
            Activity.CLOSING: f"{name}: while the library was being shut down, {cause}",
        }[Activity(progress.activity)]

    def _new_lines(self) -> Iterator[str]:
        if not self.exists:
            return
        with find_entry(self.folder, LOG_NAME).open("rb") as file:
            file.seek(self._offset)
            while (line := file.readline(_MAX_LINE_BYTES)).endswith(b"\n"):
                self._offset += len(line)
                yield line.decode(errors="replace").strip()

    def _parse(self, line: str) -> Message | FrameFiles | None:
        word, _, rest = line.partition(" ")
        if message := _MESSAGE.fullmatch(line):
            kind, index, call, text = message.groups()
            lead = {"differs": "", "error": "reported an error: ", "fatal": "reported a fatal error: "}[kind]
            text = _FLOAT_BITS.sub(lambda bits: str(np.uint32(int(bits[1], 16)).view(np.float32)), text)
            return Message(int(index), call, f"{call} {lead}{text}", kind != "error")
        if buffer := _BUFFER.fullmatch(line):
            number, name, kind, width, height = buffer.groups()
            self._frame = self._frame or FrameFiles(int(number))
            self._frame.buffers[kind] = BufferFile(find_entry(self.folder, name), int(width), int(height))
        elif word == "frame" and self._frame:
            return self._take_frame()
        elif word == "script" and re.fullmatch("[0-9]{1,10}", rest):
            self.identity = int(rest)
        elif word == "about":
            self.about = rest
        elif word == "stop":
            self.stop = self.stop or rest
        elif word == "end":
            self.has_ended = True
        return None

    def _take_frame(self) -> FrameFiles:
        frame, self._frame = self._frame, None
        assert frame
        return frame
