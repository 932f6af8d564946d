"""The textures that the TMUs are set to, and a map of texture memory."""

import numpy as np

from glide.inspect.textures import decode_texture, placement_of, sampled_tmus
from glide.inspector.answers.frame import texture_place, texture_title
from glide.inspector.answers.query import Json, Query
from glide.inspector.inspection import Inspection, Position
from hw import registers as reg
from hw.model import texels
from hw.model.state import ChipState, Tmu

_MAP_BLOCKS = 4096
_TABLE_NAMES: dict[int, str] = {
    **dict.fromkeys((reg.TexelFormat.P8, reg.TexelFormat.AP88, reg.TexelFormat.P8_6666), "Palette"),
    **dict.fromkeys((reg.TexelFormat.YIQ422, reg.TexelFormat.AYIQ8422), "NCC table"),
}


def textures(inspection: Inspection, query: Query) -> Json:
    with inspection.turn():
        position = inspection.position(query.side, query.frame, query.call)
        position.trace.go_after(position.frame, position.row)
        chip = ChipState(position.trace.cursor.chip.snapshot())
        memories = [_memory_map(position, chip, number) for number in range(chip.card.texture_memories)]
    sampled = sampled_tmus(chip)
    return {"tmus": [_texture(tmu) | {"isSampled": tmu.number in sampled} for tmu in chip.tmus], "memories": memories}


def _texture(tmu: Tmu) -> Json:
    placement, levels = placement_of(tmu), []
    for level, colors in zip(placement.levels, decode_texture(tmu).levels, strict=True):
        words = texels.fetch(tmu, level.start, np.arange(level.width * level.height)).astype("<u2")
        levels.append({"width": level.width, "height": level.height, "colors": colors, "words": words})
    table = None
    if name := _TABLE_NAMES.get(placement.format):
        table = {"name": name, "colors": texels.decode(tmu, np.arange(256) | 0xFF00 * (placement.texel_bytes - 1))}
        table["colors"] = np.asarray(table["colors"], np.uint8)
    return {
        "title": texture_title(placement),
        "place": texture_place(placement),
        "texelBytes": placement.texel_bytes,
        "levels": levels,
        "table": table,
    }


def _memory_map(position: Position, chip: ChipState, number: int) -> Json:
    """Later regions are drawn over earlier ones."""
    table, count, memory = position.table, chip.card.texture_memories, chip.tmus[number].memory
    index, regions = position.call, []

    def add(kind: str, tmu: int, ranges: list[range], title: str, call: int | None) -> None:
        if tmu % count == number:
            regions.append(
                {"kind": kind, "ranges": [(one.start, one.stop) for one in ranges], "title": title, "call": call}
            )

    for texture in table.textures:
        placement = texture.placement
        add("sampled", placement.tmu, placement.byte_ranges(), texture_title(placement), texture.first_index)
    for download in table.downloads:
        if download.index <= index:
            add("downloaded", download.tmu, [range(download.start, download.stop)], "Download", download.index)
    for placement in map(placement_of, (chip.tmus[tmu] for tmu in sampled_tmus(chip))):
        add("current", placement.tmu, placement.byte_ranges(), texture_title(placement), None)
    return {
        "title": f"TMU {number}" if count == len(chip.tmus) else "Shared by the TMUs",
        "bytes": len(memory),
        "filled": memory.reshape(_MAP_BLOCKS, -1).any(axis=1),
        "regions": regions,
    }
