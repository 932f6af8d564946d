"""Exports a trace for a hardware test bench: its bus writes, and each frame's buffers (docs/testbench.md)."""

import json
import os
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glide.errors import GlideWarning, OutputError, UsageError
from glide.files import DRAFT_PREFIX, StrPath, open_binary, reporting_write_errors
from glide.inspect import TraceCursor
from glide.platform import system
from glide.progress import Progress, ignore_progress
from glide.traces import ReplayedFrame, open_trace, vood
from glide.traces.pictures import FrameFolder
from glide.traces.vood.capture import CAPTURE_TRACE
from glide.traces.vood.writer import RegisterWriter
from hw import AccessKind, Snapshot
from hw import registers as reg
from hw.accesses import Accesses, Mask, downloads
from hw.cards import CardSpec, chip_card

FORMAT, VERSION = "glide-testbench", 2
MANIFEST, FRAMES, WRITES = "manifest.json", "frames", "writes.hex"

_HEX_DIGITS = np.frombuffer(b"0123456789abcdef", np.uint8)


class _Original(NamedTuple):
    """A frame of the trace that is being exported."""

    hashes: dict[str, str]
    finished: bool


def export(
    trace: StrPath,
    folder: StrPath,
    *,
    tmus: int | None = None,
    with_hex: bool = False,
    on_progress: Progress = ignore_progress,
) -> dict[str, Any]:
    """Fill a new or empty folder, and return its manifest.

    The export is for the trace's own card, or for the Voodoo Graphics that has `tmus` TMUs. The buffers come from
    playing the written trace on that card. If they are not those of the original, the export is refused. `with_hex`
    adds the writes and the buffers in the form that `$readmemh` takes.
    """
    if tmus not in (None, 1, 2):
        raise UsageError(f"a card has 1 or 2 TMUs, not {tmus}")
    with TraceCursor(trace, bookmarks=False) as cursor:
        if reason := vood.why_unsupported(cursor.card):
            raise UsageError(f"{cursor.trace.name}: it cannot be exported, because {reason}")
        card = chip_card(tmus, None, cursor.card.mip_rule) if tmus else cursor.card
        with reporting_write_errors(folder), draft_folder(Path(folder), MANIFEST) as draft:
            with (
                open_binary(draft / CAPTURE_TRACE, "wb") as file,
                closing(RegisterWriter(file, card, name=cursor.trace.name)) as writer,
            ):
                originals = list(_write_trace(cursor, writer, card, on_progress))
            frames = list(_write_frames(draft, originals, cursor, with_hex, on_progress))
            if with_hex:
                _write_hex_trace(draft)
            manifest = {"format": FORMAT, "version": VERSION, **card.to_stored(), "tmus": card.tmus, "frames": frames}
            (draft / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
        if cursor.mismatches.count:
            _warn(f"{cursor.mismatches.messages[0]}. Logged results that differ: {cursor.mismatches.count}")
    return manifest


def _warn(message: str) -> None:
    warnings.warn(message, GlideWarning, stacklevel=3)


@contextmanager
def draft_folder(target: Path, manifest: str) -> Iterator[Path]:
    """A hidden folder whose files move to `target` if the block ends without an error. The manifest moves last."""
    target.mkdir(parents=True, exist_ok=True)
    descriptor = system.open_folder(target)
    try:
        if not system.try_lock(descriptor):
            raise OutputError(f"{target}: another command is writing to this folder. Choose another.")
        # What a killed export left behind does not count.
        if any(not path.name.startswith(DRAFT_PREFIX) for path in target.iterdir()):
            raise OutputError(f"{target}: the folder is not empty. Remove it, or choose another.")
        with tempfile.TemporaryDirectory(prefix=DRAFT_PREFIX, dir=target) as draft:
            yield Path(draft)
            for path in sorted(Path(draft).iterdir(), key=lambda path: path.name == manifest):
                path.rename(target / path.name)
    finally:
        os.close(descriptor)


def _write_trace(
    cursor: TraceCursor, writer: RegisterWriter, card: CardSpec, on_progress: Progress
) -> Iterator[_Original]:
    """Write the bus accesses, and yield each frame as it is reached."""
    if cursor.starts_from_state:
        writer.write_snapshot(_fit_snapshot(cursor.chip.snapshot(), card))
    while True:
        number = cursor.frame
        on_progress(cursor.trace.progress, f"writes of frame {number}")
        for traffic in cursor.traffic():
            accesses = traffic.accesses
            writer.write(accesses if card.tmus > 1 else accesses[~_is_for_second_tmu(accesses)])
            if traffic.snapshot:
                writer.write_snapshot(_fit_snapshot(traffic.snapshot, card))
        if cursor.frame == number:
            break
        yield _Original(cursor.picture().hashes, finished=True)
    if cursor.has_unfinished_frame:
        yield _Original(cursor.picture().hashes, finished=False)
    elif not number:
        raise UsageError(f"{cursor.trace.name}: it draws nothing, so there is nothing to export")


def _is_for_second_tmu(accesses: Accesses) -> Mask:
    """Downloads to TMU 1, and writes to its own registers alone. A command acts whichever chip it is addressed to."""
    address = accesses["address"]
    chips = address & (reg.TEXTURE_SPACE | reg.LFB_SPACE | reg.TO_FBI | reg.TO_TMU0 | reg.TO_TMU1)
    is_command = np.isin(address & 0x3FC, vood.COMMANDS)
    is_own_register = (accesses["kind"] == AccessKind.WRITE) & (chips == reg.TO_TMU1) & ~is_command
    found: Mask = is_own_register | (downloads(accesses) & (address >> 21 & 3 == 1))
    return found


def _fit_snapshot(snapshot: Snapshot, card: CardSpec) -> Snapshot:
    """As much of a snapshot as another card can hold."""
    frame = np.zeros(card.frame_bytes // 2, np.uint16)
    textures = np.zeros((card.texture_memories, card.texture_bytes), np.uint8)
    frame[: len(snapshot.frame_memory)] = snapshot.frame_memory[: len(frame)]
    for new, old in zip(textures, snapshot.texture_memory, strict=False):
        new[: len(old)] = old[: len(new)]
    return Snapshot(snapshot.state, frame, textures, card)


def _write_frames(
    draft: Path, originals: list[_Original], source: TraceCursor, with_hex: bool, on_progress: Progress
) -> Iterator[dict[str, Any]]:
    """Play the written trace, save its frames, and yield each frame's entry in the manifest."""
    with (
        TraceCursor(draft, bookmarks=False) as cursor,
        FrameFolder(draft / FRAMES, cursor.card, on_notice=_warn, raw=True) as folder,
    ):
        for number, original in enumerate(originals):
            cursor.advance()
            frame = cursor.picture()
            if "aux" not in original.hashes:
                frame = replace(frame, aux=None)
            if frame.hashes != original.hashes:
                raise UsageError(
                    f"{source.trace.name}: frame {number} {_why_it_differs(frame, source.card, cursor.card)}"
                )
            picture = folder.add(number, frame, finished=original.finished)
            for name, pixels in ("color", frame.color), ("aux", frame.aux):
                if with_hex and pixels is not None:
                    picture.with_suffix(f".{name}.hex").write_bytes(_hex_lines(pixels.ravel(), 4))
            height, width = frame.color.shape
            place = {"frame": number, "finished": original.finished, "writes": cursor.index - 1}
            yield {**place, "width": width, "height": height, **frame.hashes}
            on_progress(number / len(originals), f"buffers of frame {number}")


def _why_it_differs(frame: ReplayedFrame, original: CardSpec, card: CardSpec) -> str:
    if card.tmus >= original.tmus and card.frame_mib >= original.frame_mib and card.texture_mib >= original.texture_mib:
        return f"cannot be drawn from bus writes alone on a {card.title}"
    height, width = frame.color.shape
    cause = f"it uses the second TMU, or memory past that card's {card.texture_mib} MiB"
    if 2 * width * height * (2 + (frame.aux is not None)) > card.frame_bytes:
        cause = f"its {width}x{height} buffers do not fit in that card's {card.frame_mib} MiB"
    return f"comes out differently on a {card.title}, which has one TMU: {cause}"


def _write_hex_trace(draft: Path) -> None:
    with open_trace(draft) as trace, open_binary(draft / WRITES, "wb") as file:
        assert trace.api is None
        for accesses, _ in trace.runs():
            writes = accesses[accesses["kind"] != AccessKind.INIT_ENABLE]
            is_half = (writes["kind"] == AccessKind.WRITE_16).astype(np.uint64)
            file.write(_hex_lines((is_half << 24 | writes["address"]) << 32 | writes["value"], 16))


def _hex_lines(values: NDArray[np.unsignedinteger[Any]], digits: int) -> bytes:
    shifts = np.arange(4 * digits - 4, -4, -4).astype(values.dtype)
    lines = np.full((len(values), digits + 1), ord("\n"), np.uint8)
    lines[:, :digits] = _HEX_DIGITS[values[:, None] >> shifts & 15]
    return lines.tobytes()
