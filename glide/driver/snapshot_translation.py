"""Turns a snapshot of one card into a snapshot of another (docs/reference/cards.md, section 10)."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from glide.api import stream
from glide.api.events import Event
from glide.api.table import calls
from glide.driver._core import Core
from glide.driver.members import DriverMemory
from hw import Chip, Snapshot
from hw import registers as reg
from hw.cards import MIB, CardSpec, Feature
from hw.frame import gamma_curves
from hw.model.memory import BufferLayout, buffer_layout
from hw.model.state import RegisterFile
from hw.snapshot import SLOTS

_DRAWING_REGISTERS = slice(reg.FBZ_COLOR_PATH.offset // 4, reg.FBI_INIT4.offset // 4)
_TMU1_SLOTS = slice(SLOTS.index("s1"), None)


def translate(api: int, saved: Snapshot, memory: DriverMemory, card: CardSpec) -> tuple[Snapshot, DriverMemory]:
    """Raises ValueError, with the cause, if the card lacks the snapshot's screen or the room for its textures."""
    source = Core(api, saved.card, None, False)
    memory.load_into(source)
    with Chip(card=card, threads=1) as chip:
        core = Core(api, card, chip, False)
        try:
            _open_same_screen(api, core, card, source, _layout(saved).color_buffers)
            translated = chip.snapshot()
            if source.screen["is_open"]:
                _copy_registers(saved, translated)
                _copy_gamma(api, saved, source, translated)
                chip.restore(translated)
            core.take_over(source)
            if source.screen["is_open"]:
                translated = replace(translated, state=chip.state.copy())
                stipple = reg.STIPPLE.offset // 4  # The chip rotates it, so the driver's copy is out of date.
                translated.state["fbi"][stipple] = saved.state["fbi"][stipple]
                _copy_buffers(saved, translated)
                _copy_textures(saved, source, translated, core)
        except ValueError as error:
            raise ValueError(f"it is of a {saved.card.title}, and a {card.title} {error}") from None
        return translated, DriverMemory(core.save(), dict(core.slots))


def driver_on(api: int, source: Core, card: CardSpec) -> Core | None:
    """A driver without a chip that goes on from another card's, or None if the card lacks the screen."""
    core = Core(api, card, None, False)
    try:
        _open_same_screen(api, core, card, source, 2)
    except ValueError:
        return None
    core.take_over(source)
    return core


def _layout(snapshot: Snapshot) -> BufferLayout:
    return buffer_layout(RegisterFile(snapshot.state["fbi"], snapshot.card.features))


def _open_same_screen(api: int, core: Core, card: CardSpec, source: Core, color_buffers: int) -> None:
    screen = source.screen
    if not screen["is_open"]:
        return
    size = screen["width"], screen["height"]
    mode = next((mode for mode in card.screens if (mode.width, mode.height) == size), None)
    if mode is None:
        raise ValueError("has no screen of {}x{}".format(*size))
    color_buffers = 3 if screen["triple_buffered"] else color_buffers
    opening = [0, mode.resolution, 0, 0, 0, color_buffers, int(screen["has_aux"])]
    records = stream.encode(calls(api)["grGlideInit"], []) + stream.encode(calls(api)["grSstWinOpen"], opening)
    core.run(records, 0, 2, Event.NONE)
    if not core.screen["is_open"]:
        aux = " and an aux buffer" if screen["has_aux"] else ""
        raise ValueError("cannot open {}x{} with {} colour buffers{}".format(*size, color_buffers, aux))


def _copy_registers(saved: Snapshot, translated: Snapshot) -> None:
    """The init registers stay those that this card's driver chose for the screen."""
    old, new, card = saved.state, translated.state, translated.card
    kept = np.array(reg.kept_masks(card.features), "<u4")
    new["fbi"][_DRAWING_REGISTERS] = (old["fbi"] & kept)[_DRAWING_REGISTERS]
    for tmu in range(card.tmus):  # A TMU that the other card lacked starts with the first one's tables.
        new["tmu"][tmu] = old["tmu"][tmu % saved.card.tmus] & kept
        new["palette"][tmu] = old["palette"][tmu % saved.card.tmus]
    for name in "vertices", "counters":
        new[name] = old[name]
    for name in "start", "step_x", "step_y":
        new[name] = old[name]
        if card.tmus == 1:
            new[name][_TMU1_SLOTS] = 0
    pads_otherwise = Feature.UNPADDED_LEVELS in saved.card.features ^ card.features
    new["other_padding"] = bool(old["other_padding"]) != pads_otherwise


def _copy_gamma(api: int, saved: Snapshot, source: Core, translated: Snapshot) -> None:
    """A table that the program never changed becomes the one that this card opens a screen with."""
    with Chip(card=saved.card, threads=1) as chip:
        _open_same_screen(api, Core(api, saved.card, chip, False), saved.card, source, 1)
        if np.array_equal(chip.state["gamma"], saved.state["gamma"]):
            return
    entries = translated.card.gamma_entries
    table = saved.state["gamma"][: saved.card.gamma_entries].copy().view(np.uint8).reshape(-1, 4)
    if len(table) < entries:
        table = gamma_curves(table)
    elif len(table) > entries:
        table = np.vstack([table[::8], np.array([255, 255, 255, 0], np.uint8)])
    translated.state["gamma"][:entries] = table.view("<u4").ravel()


def _buffers(snapshot: Snapshot) -> dict[str, NDArray[np.uint16]]:
    """Views of the buffers. The end of memory may cut the last one short."""
    layout, state = _layout(snapshot), snapshot.state
    numbers = {"back": int(state["back"]), "front": int(state["front"])}
    if layout.color_buffers == 3:
        numbers["third"] = (numbers["back"] + 1) % 3
    if layout.has_aux:
        numbers["aux"] = layout.color_buffers
    words = layout.stride * int(state["height"])
    return {name: snapshot.frame_memory[number * layout.distance :][:words] for name, number in numbers.items()}


def _copy_buffers(saved: Snapshot, translated: Snapshot) -> None:
    old = _buffers(saved)
    for name, buffer in _buffers(translated).items():
        pixels = old.get(name, buffer)[: len(buffer)]
        buffer[: len(pixels)] = pixels


def _tmu_memory(snapshot: Snapshot, core: Core, tmu: int) -> NDArray[np.uint8]:
    memory: NDArray[np.uint8] = snapshot.texture_memory[tmu % snapshot.card.texture_memories]
    return memory[core.tmu_origin(tmu) :][: core.texture_memory[0]]


def _copy_textures(saved: Snapshot, source: Core, translated: Snapshot, core: Core) -> None:
    is_unified = source.texture_memory[1]
    for tmu in range(translated.card.tmus if is_unified else saved.card.tmus):
        texels = np.frombuffer(_tmu_memory(saved, source, tmu).tobytes().rstrip(b"\0"), np.uint8)
        if not len(texels):
            continue
        if tmu >= translated.card.tmus:
            raise ValueError(f"has no TMU {tmu} for its textures")
        memory = _tmu_memory(translated, core, tmu)
        if len(texels) > len(memory):
            reach, room = len(texels) / MIB, len(memory) / MIB
            raise ValueError(f"has {room:.2f} MiB for the textures of TMU {tmu}, which reach to {reach:.2f} MiB")
        memory[: len(texels)] = texels
