"""Makes ordinary calls that bring another library to the state of a snapshot (docs/reference/external.md)."""

from collections.abc import Iterator
from contextlib import suppress
from types import EllipsisType

import numpy as np

from glide.api import constants as gr
from glide.api.schema import Call, Role
from glide.api.stream import Bytes
from glide.driver import BadRecord, Driver, Event
from glide.driver.members import Members
from glide.external.mirror import Mirror
from glide.external.rebuild_state import StateWriter
from glide.external.rebuild_textures import TextureLoader
from glide.external.rebuild_vertices import restarting_strip, set_layout
from glide.text import counted
from glide.traces import ReplayedFrame
from glide.traces.search import calls_with
from glide.traces.unfinished import ColorBuffer
from hw import registers as reg
from hw.model.memory import buffer_layout
from hw.model.state import ChipState

# These calls choose texture memory for sampling.
SAMPLING_CALLS = ("grTexSource", "grTexMultibase", "grSstConfigPipeline")

_GAMMAS = np.arange(10, 501) / 100


def _part(members: Members, prefix: str, index: int | EllipsisType = ...) -> Members:
    """The members under a prefix, without it. `index` picks one of an array of structures."""
    return {
        name.removeprefix(prefix): np.asarray(value[index])
        for name, value in members.items()
        if name.startswith(prefix)
    }


class Rebuild:
    """`driver` has just restored the snapshot, and goes on to follow the trace."""

    def __init__(self, driver: Driver) -> None:
        self._driver, self._api = driver, driver.api
        self._members, self._saved = driver.members(), ChipState(driver.chip.snapshot())
        self._is_glide_2_1 = driver.api == 2 and bool(self._members["screen.is_glide_2_1"])
        self._mirror = Mirror(driver.api, driver.chip.card, driver.chip.threads)
        self._textures = TextureLoader(self._mirror, driver.chip)
        self._missed: list[str] = []
        self._inexact_frames: list[tuple[int, int]] = []
        self._unchecked_results = 0

    def close(self) -> None:
        self._mirror.chip.close()

    def calls(self) -> bytes:
        """Raises ValueError if the snapshot has a screen that no call opens."""
        members, mirror = self._members, self._mirror
        if members["started"] or members["screen.is_open"]:
            mirror.call("grGlideInit")
            if self._api == 2:
                mirror.call("grSstQueryHardware", None)
            mirror.call("grSstSelect", 0)
        if members["screen.is_open"]:
            self._open_screen()
            if not mirror.driver.is_open:
                raise ValueError("no call opens its screen of {}x{} on this card".format(*self._driver.chip.size))
            self._write_buffers()
            self._load_fog_and_gamma()
            self._textures.forget_memory()
            self._textures.rebuild_manager(_part(members, "manager."), self._driver)
        self._set_states()
        if self._api == 3 and members["screen.is_open"]:
            mirror.add(restarting_strip(members))
        self._take_locks()
        self._missed = list(self._missed_state())
        return mirror.take()

    def before_sampling(self, call: Call, record: Bytes) -> bytes:
        """The downloads that a call of SAMPLING_CALLS needs first."""
        self._textures.load_for(call, record)
        return self._mirror.take()

    def follow(self, records: Bytes) -> None:
        """Give the mirror calls that the library gets."""
        with suppress(BadRecord):
            self._mirror.driver.run(records, stop_at=Event.NONE)
        if any(calls_with(records, self._api, Role.DOWNLOAD)):
            self._textures.note_downloads()

    def cannot_give(self, logged_result: Bytes) -> bool:
        """Whether even an exact library would not give the latest call's result. No call can set a counter."""
        differs = Event.MISMATCH in self._mirror.driver.run(logged_result).events
        self._unchecked_results += differs
        return differs

    def check_frame(self, frame: ReplayedFrame, buffer: ColorBuffer) -> None:
        mirrored = self._mirror.chip.frame(buffer)
        if mirrored.color.shape != frame.color.shape:
            return
        differs = (mirrored.color != frame.color) | (frame.aux is not None and mirrored.aux != frame.aux)
        if pixels := int(np.count_nonzero(differs)):
            self._inexact_frames.append((frame.number, pixels))

    def notes(self) -> Iterator[str]:
        if self._inexact_frames:
            (first, pixels), count = self._inexact_frames[0], len(self._inexact_frames)
            cause = f" The calls do not restore {', '.join(self._missed)}." if self._missed else ""
            yield (
                f"Ordinary calls cannot rebuild its snapshot exactly. Even an exact library will differ in "
                f"{counted(count, 'frame')}, first in {counted(pixels, 'pixel')} of frame {first}.{cause}"
            )
        if self._unchecked_results:
            results = counted(self._unchecked_results, "logged result")
            yield f"Not compared: {results} of state that no call can rebuild from the snapshot, such as a counter."

    def _open_screen(self) -> None:
        screen, card = _part(self._members, "screen."), self._saved.card
        size, refresh = self._driver.chip.size, min(int(screen["refresh"]), gr.Refresh.REFRESH_120Hz)
        resolution = next((mode.resolution for mode in card.screens if (mode.width, mode.height) == size), -1)
        mode = resolution, refresh, int(self._members["state.color_format"]) & 3, gr.Origin.UPPER_LEFT
        if self._members["unified_textures"] and self._api == 2:
            self._mirror.call("grHints", gr.Hint.ENABLE_UMA, 1)
        elif self._members["unified_textures"]:
            self._mirror.call("grEnable", gr.Feature.TEXTURE_UMA_EXT)
        if self._is_glide_2_1:
            self._mirror.call("grSstOpen", *mode, gr.SmoothingMode.ENABLE, 2 + self._driver.has_aux)
        else:
            # Glide 3 lets a Voodoo Graphics be asked for three buffers, though it then has two.
            has_third = screen["triple_buffered"] and self._api == 3
            buffers = 3 if has_third else buffer_layout(self._saved.fbi).color_buffers
            self._mirror.call("grSstWinOpen", 0, *mode, buffers, self._driver.has_aux)

    def _write_buffers(self) -> None:
        chip, mirror = self._driver.chip, self._mirror
        mirror.call("grDitherMode", gr.DitherMode.DISABLE)
        mirror.call("grLfbWriteColorFormat", gr.ColorFormat.ARGB)
        layout, state = buffer_layout(self._saved.fbi), self._saved.state
        if layout.color_buffers == 3:  # No call names the third buffer, but a swap makes it of the front buffer.
            (width, height), third = chip.size, (int(state["back"]) + 1) % 3 * layout.distance
            addresses = third + layout.stride * np.arange(height)[:, None] + np.arange(width)
            self._write_buffer(gr.Buffer.FRONTBUFFER, self._saved.memory.take(addresses, mode="clip").tobytes())
            mirror.call("grBufferSwap", 0)
        # The colours come last, because some wrappers take any buffer but the back one for the front one.
        if self._driver.has_aux or (layout.has_aux and chip.buffer("aux").any()):
            self._write_buffer(gr.Buffer.AUXBUFFER, chip.buffer("aux").tobytes())
        self._write_buffer(gr.Buffer.FRONTBUFFER, chip.buffer("front").tobytes())
        self._write_buffer(gr.Buffer.BACKBUFFER, chip.buffer("back").tobytes())

    def _write_buffer(self, buffer: gr.Buffer, pixels: bytes) -> None:
        mirror, (width, height) = self._mirror, self._driver.chip.size
        mode = gr.LfbWriteMode.ZA16 if buffer == gr.Buffer.AUXBUFFER else gr.LfbWriteMode.LFBWRITEMODE_565
        if not self._is_glide_2_1:
            no_pipeline = [False] if self._api == 3 else []
            mirror.call("grLfbWriteRegion", buffer, 0, 0, mode, width, height, *no_pipeline, 2 * width, pixels)
            return
        self._point_as_glide_2_1(reg.LFB_MODE.decode(reg.LFB_MODE.encode(format=mode, write_buffer=buffer)))
        mirror.call("grLfbBegin")
        for y in range(height):
            mirror.call("lfbStore", 0, y, pixels[2 * width * y : 2 * width * (y + 1)])
        mirror.call("grLfbEnd")

    def _point_as_glide_2_1(self, mode: dict[str, int]) -> None:
        self._mirror.call("grLfbWriteMode", mode["format"])
        self._mirror.call("grLfbBypassMode", not mode["pipeline"])
        self._mirror.call("grLfbOrigin", mode["flip_y"])
        self._mirror.call("grLfbGetReadPtr", mode["read_buffer"])
        self._mirror.call("grLfbGetWritePtr", mode["write_buffer"])

    def _load_fog_and_gamma(self) -> None:
        mirror, gamma = self._mirror, self._driver.chip.gamma
        levels = self._saved.fbi.table(reg.FOG_TABLE).astype("<u4").view(np.uint8)[1::2]
        mirror.call("grFogTable", levels.tobytes())
        if np.array_equal(gamma, mirror.chip.gamma):
            return
        entries = gamma[: len(gamma) & ~1]  # A table that is interpolated ends in an entry that no call sets.
        if self._api == 3:
            mirror.call("grLoadGammaTable", len(entries), *(row.astype("<u4").tobytes() for row in entries.T))
        else:
            curves = 255 * (np.arange(0, 256, 256 // len(entries)) / 255) ** (1 / _GAMMAS[:, None])
            mirror.call("grGammaCorrectionValue", _GAMMAS[np.abs(curves - entries[:, 1]).sum(axis=1).argmin()])

    def _set_states(self) -> None:
        members, mirror = self._members, self._mirror
        writer = StateWriter(mirror, self._textures, self._saved)
        for at, slot in enumerate(members.get("saved_layouts", ())):
            set_layout(mirror, _part(members, "saved_layouts.", at))
            mirror.call("grGlideGetVertexLayout", int(slot))
        for at, slot in enumerate(members.get("saved_states", ())):
            writer.set_state(_part(members, "saved_states.", at))
            mirror.call("grGlideGetState", int(slot))
        writer.set_state(_part(members, "state."))
        writer.load_tables(with_alpha=bool(members["has_alpha_palette"]))

    def _take_locks(self) -> None:
        """The write mode and the origin outlast a lock, and later stores depend on them."""
        mode, mirror = reg.LFB_MODE.decode(self._driver.lfb_status.lfb_mode), self._mirror
        if self._is_glide_2_1:
            self._point_as_glide_2_1(mode)
        held = [(gr.Lock.READ_ONLY, self._driver.read_lock), (gr.Lock.WRITE_ONLY, self._driver.write_lock)]
        locks = [(kind, lock) for kind, lock in held if lock]
        for kind, lock in sorted(locks, key=lambda entry: bool(entry[1].origin) == bool(mode["flip_y"])):
            mirror.call("grLfbLock", kind, lock.buffer, lock.write_mode, lock.origin, lock.pixel_pipeline, None)

    def _missed_state(self) -> Iterator[str]:
        """The names of the registers and of the driver's members that the mirror does not share with the snapshot."""
        mirrored, state = self._mirror.driver.members(), self._mirror.chip.state
        unimportant = "state.copies", "state.tmus.copies", "state.settings.words"
        for name, value in self._members.items():
            if name.startswith("state.") and name not in unimportant and value.tobytes() != mirrored[name].tobytes():
                yield name.removeprefix("state.")
        for register in reg.REGISTERS.values():
            unit = "tmu" if register.owner is reg.Owner.TMU else "fbi"
            words = slice(register.offset // 4, register.offset // 4 + register.words)
            is_same = np.array_equal(state[unit][..., words], self._saved.state[unit][..., words])
            if not is_same and register is not reg.LFB_MODE:
                yield register.name
        if any(not np.array_equal(state[name], self._saved.state[name]) for name in ("start", "step_x", "step_y")):
            yield "the values that the last triangle left in the iterators"
