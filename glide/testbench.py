"""A trace for a hardware test bench: the bus writes, and the buffers that each frame must leave (docs/testbench.md)."""

import io
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glide.errors import OutputError, UsageError
from glide.files import DRAFT_PREFIX, StrPath, reporting_write_errors
from glide.inspect.follow import open_quietly
from glide.inspect.steps import bus_traffic
from glide.progress import Progress, ignore_progress
from glide.traces import Player, RegisterTrace, ReplayedFrame, open_trace, save_frame
from glide.traces.formats import CAPTURE_TRACE
from glide.traces.vood import COMMANDS
from glide.traces.vood_writer import RegisterWriter
from hw import AccessKind, Snapshot
from hw import registers as reg
from hw.accesses import Accesses, downloads
from hw.cards import chip_card

FORMAT, VERSION = "glide-testbench", 1
MANIFEST, FRAMES, WRITES = "manifest.json", "frames", "writes.hex"


_HEX_DIGITS = np.frombuffer(b"0123456789abcdef", np.uint8)


def export(
    trace: StrPath,
    folder: StrPath,
    *,
    tmus: int | None = None,
    with_hex: bool = False,
    on_progress: Progress = ignore_progress,
) -> dict[str, Any]:
    """Fill a new or empty folder, and return its manifest. `tmus` is by default that of the trace's own card.

    The buffers come from playing the written trace on a card with that many TMUs. If they are not those of the
    original, the export is refused. `with_hex` adds the writes and the buffers in the form that `$readmemh` takes.
    """
    target = Path(folder)
    if tmus not in (None, 1, 2):
        raise UsageError(f"a card has 1 or 2 TMUs, not {tmus}")
    with open_quietly(trace) as player, reporting_write_errors(folder):
        # What an export that was killed left behind does not count.
        if target.exists() and any(not path.name.startswith(DRAFT_PREFIX) for path in target.iterdir()):
            raise OutputError(f"{folder}: the folder is not empty. Remove it, or choose another.")
        target.mkdir(parents=True, exist_ok=True)
        tmus = tmus or player.chip.card.tmus
        with tempfile.TemporaryDirectory(prefix=DRAFT_PREFIX, dir=target) as name:
            draft = Path(name)
            with (draft / CAPTURE_TRACE).open("wb") as file:
                originals = list(_write_trace(player, file, tmus, on_progress))
            frames = list(_write_frames(draft, originals, player.trace.name, with_hex, on_progress))
            if with_hex:
                _write_hex_trace(draft)
            manifest = {"format": FORMAT, "version": VERSION, "tmus": tmus, "frames": frames}
            (draft / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
            for path in sorted(draft.iterdir(), key=lambda path: path.name == MANIFEST):
                path.rename(target / path.name)
    return manifest


def _write_trace(player: Player, file: io.BufferedWriter, tmus: int, on_progress: Progress) -> Iterator[dict[str, str]]:
    """Gives the hashes of each frame as it goes."""
    writer = RegisterWriter(file, chip_card(tmus, None, player.chip.card.mip_rule))
    if isinstance(player.trace, RegisterTrace) and player.trace.state:
        writer.write_snapshot(_fitted(player.chip.snapshot(), tmus))
    while True:
        number = player.frame_number
        on_progress(player.trace.progress, f"writes of frame {number}")
        for part in bus_traffic(player):
            if isinstance(part, Snapshot):
                writer.write_snapshot(_fitted(part, tmus))
            else:
                writer.write(part if tmus == 2 else part[~_for_second_tmu(part)])
        if player.frame_number == number:
            break
        yield player.frame().hashes
    if player.has_unfinished_frame:
        yield player.unfinished_frame().hashes
    elif not number:
        raise UsageError(f"{player.trace.name}: it draws nothing, so there is nothing to export")


def _for_second_tmu(accesses: Accesses) -> NDArray[np.bool_]:
    """Downloads to TMU 1, and writes to its own registers alone. A command acts whichever chip it is addressed to."""
    address = accesses["address"]
    chips = address & (reg.TEXTURE_SPACE | reg.LFB_SPACE | reg.TO_FBI | reg.TO_TMU0 | reg.TO_TMU1)
    to_it_alone = (accesses["kind"] == AccessKind.WRITE) & (chips == reg.TO_TMU1) & ~np.isin(address & 0x3FC, COMMANDS)
    found: NDArray[np.bool_] = to_it_alone | (downloads(accesses) & (address >> 21 & 3 == 1))
    return found


def _fitted(snapshot: Snapshot, tmus: int) -> Snapshot:
    """As much of a card's state as one with `tmus` TMUs can hold."""
    card = chip_card(tmus, None, snapshot.card.mip_rule)
    size = card.frame_bytes
    frame, textures = np.zeros(size // 2, np.uint16), np.zeros((tmus, size), np.uint8)
    shared, units = min(size, snapshot.card.frame_bytes), min(tmus, snapshot.card.tmus)
    frame[: shared // 2] = snapshot.frame_memory[: shared // 2]
    textures[:units, :shared] = snapshot.texture_memory[:units, :shared]
    return Snapshot(snapshot.state, frame, textures, card)


def _write_frames(
    draft: Path, originals: list[dict[str, str]], source: str, with_hex: bool, on_progress: Progress
) -> Iterator[dict[str, Any]]:
    """Gives each frame's entry in the manifest."""
    with open_quietly(draft) as player:
        for original, played in zip(originals, player.frames(unfinished=True), strict=False):
            aux = played.aux if "aux" in original else None
            frame = ReplayedFrame(played.color, aux, played.gamma, played.number, played.finished)
            if frame.hashes != original:
                raise UsageError(f"{source}: {_why_not(frame, player.chip.card.tmus)}")
            picture = save_frame(draft / FRAMES, frame.number, frame, finished=frame.finished, raw=True)
            for name, pixels in ("color", frame.color), ("aux", frame.aux):
                if with_hex and pixels is not None:
                    picture.with_suffix(f".{name}.hex").write_bytes(_hex_lines(pixels.ravel(), 4))
            height, width = frame.color.shape
            place = {"frame": frame.number, "finished": frame.finished, "writes": player.index - 1}
            yield {**place, "width": width, "height": height, **frame.hashes}
            on_progress(frame.number / len(originals), f"buffers of frame {frame.number}")


def _why_not(frame: ReplayedFrame, tmus: int) -> str:
    if tmus == 2:
        return f"frame {frame.number} cannot be had from bus writes alone on a card with two TMUs"
    height, width = frame.color.shape
    cause = "it uses the second TMU, or memory past that card's 2 MiB"
    if 2 * width * height * (2 + (frame.aux is not None)) > chip_card(1, None, None).frame_bytes:
        cause = f"its {width}x{height} buffers do not fit in that card's 2 MiB"
    return f"frame {frame.number} comes out otherwise on a card with one TMU: {cause}"


def _write_hex_trace(draft: Path) -> None:
    with open_trace(draft) as trace, (draft / WRITES).open("wb") as file:
        assert isinstance(trace, RegisterTrace)
        for accesses, _ in trace.stretches():
            writes = accesses[accesses["kind"] != AccessKind.INIT_ENABLE]
            is_half = (writes["kind"] == AccessKind.WRITE_16).astype(np.uint64)
            file.write(_hex_lines((is_half << 24 | writes["address"]) << 32 | writes["value"], 16))


def _hex_lines(values: NDArray[np.unsignedinteger[Any]], digits: int) -> bytes:
    shifts = np.arange(4 * digits - 4, -4, -4).astype(values.dtype)
    lines = np.full((len(values), digits + 1), ord("\n"), np.uint8)
    lines[:, :digits] = _HEX_DIGITS[values[:, None] >> shifts & 15]
    return lines.tobytes()
