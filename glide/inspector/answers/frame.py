"""A frame's list. Its outline goes to the page at once, and the text of its rows as they come into view."""

import numpy as np

from glide.inspect.registers import enum_name
from glide.inspect.textures import TexturePlacement
from glide.inspector.answers.query import Json, Query
from glide.inspector.draw_states import THUMBNAIL_SIDE
from glide.inspector.frame_table import FrameTable
from glide.inspector.groups import NO_STATE, Group
from glide.inspector.inspection import Inspection
from glide.inspector.rows import RowKind
from hw import registers as reg

_TITLES = {
    RowKind.SWAP: "Swap",
    RowKind.DRAW: "Nothing drawn",
    RowKind.CLEAR: "Clear",
    RowKind.STORE: "Frame-buffer writes",
    RowKind.RESTORE: "New screen or snapshot",
}


def frame(inspection: Inspection, query: Query) -> Json:
    table = inspection.table(query.side, query.frame)
    textures = [
        {"title": texture_title(one.placement), "place": texture_place(one.placement), "firstCall": one.first_index}
        for one in table.textures
    ]
    return {
        "finished": table.finished,
        "problem": table.problem,
        "indices": table.rows.indices.astype("<f8"),
        "kinds": table.rows.kinds,
        "kindNames": [kind.name.lower() for kind in RowKind],
        "shapeStarts": table.shape_starts.astype("<u4"),
        "shapeKinds": table.shapes["kind"],
        "outlines": table.outlines.astype("<f4"),
        "groups": [_group(table, group) for group in table.groups],
        "textures": textures,
        "thumbnails": b"".join(one.thumbnail for one in table.textures),
        "thumbnailSide": THUMBNAIL_SIDE,
        "notices": table.notices,
    }


def rows(inspection: Inspection, query: Query) -> Json:
    table = inspection.table(query.side, query.frame)
    return {"texts": [table.rows.text(row) for row in range(table.rows.count)[query.first :][: query.count]]}


def search(inspection: Inspection, query: Query) -> Json:
    """The rows whose text has every word, and the draws of the groups whose heading has."""
    table = inspection.table(query.side, query.frame)
    words, found = query.text.lower().split(), np.zeros(table.rows.count, bool)
    found[table.rows.find(query.text)] = True
    for group, end in zip(table.groups, [*(one.first_row for one in table.groups[1:]), None], strict=False):
        about = _group(table, group)
        places = (texture_place(table.textures[number].placement) for number in about["textures"])
        heading = " ".join([about["title"], *about["traits"], *places]).lower()
        if all(word in heading for word in words):
            found[group.first_row : end] |= table.rows.kinds[group.first_row : end] >= RowKind.DRAW
    for row, kind, message in table.notices:
        found[row] |= all(word in f"{kind} {message}".lower() for word in words)
    return {"rows": np.flatnonzero(found).astype("<u4")}


def texture_title(placement: TexturePlacement) -> str:
    largest = placement.levels[0]
    return f"{largest.width}x{largest.height} {enum_name(reg.TexelFormat, placement.format)}"


def texture_place(placement: TexturePlacement) -> str:
    return f"TMU {placement.tmu} at {placement.levels[0].start:#x}"


def _group(table: FrameTable, group: Group) -> Json:
    if group.kind != RowKind.DRAW or group.state == NO_STATE:
        return {"first": group.first_row, "title": _TITLES.get(group.kind, "No draw"), "traits": [], "textures": []}
    state = table.states[group.state]
    title = " + ".join(texture_title(table.textures[number].placement) for number in state.textures)
    return {
        "first": group.first_row,
        "title": title or "Untextured",
        "traits": state.traits,
        "textures": state.textures,
    }
