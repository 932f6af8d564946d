"""Loading a TMU's palette and NCC tables (section 8.2; cards.md, section 7.4)."""

from .arguments import Blob
from .c import NULL, array_ptr, bint, cards, declare, gr, lengths, load_u32, native, pointer, sst, u8, u32, void
from .card import has_extension, has_rule
from .shadow_registers import to_tmu
from .state import Glide
from .status import check_blob_size, ignore, ignore_for
from .texture_types import NULL_HANDLE, WordBuffer


@native
def load_ncc_table(glide: pointer[Glide], tmu: u32, table: u32, ncc: array_ptr[u8], owner: u32) -> void:
    packed_data = ncc + gr.PACKED_NCC_START
    glide.port.write_words(glide.port, to_tmu(tmu) | (sst.NCC_TABLE1 if table else sst.NCC_TABLE0), packed_data, 12)
    glide.manager.pools[tmu].ncc_owners[table] = owner


@native
def palette_entry(color: u32, with_alpha: bint) -> u32:
    if with_alpha:
        return color >> 8 & 0xFC0000 | color >> 6 & 0x3F000 | color >> 4 & 0xFC0 | color >> 2 & 0x3F
    return color & 0xFFFFFF


@native
def load_palette(glide: pointer[Glide], tmu: u32, colors: array_ptr[u8], first: u32, end: u32) -> void:
    """The chip takes palette entries through the last eight words of NCC table 0, if their top bit is set."""
    row = declare(WordBuffer)
    entry: u32
    for entry in range(first, end):
        color = palette_entry(load_u32(colors + 4 * entry), glide.has_alpha_palette)
        row.words[entry] = (0x80 | entry >> 1) << 24 | color
    while first < end:
        count = min(8 - (first & 7), end - first)
        register = to_tmu(tmu) | sst.NCC_TABLE0 + 4 * (4 + (first & 7))
        glide.port.write_words(glide.port, register, row.words + first, count)
        first += count


@native
def download_table(
    glide: pointer[Glide], first_tmu: u32, end_tmu: u32, kind: u32, table: Blob, first: u32, last: u32
) -> void:
    with_alpha: bint = kind == gr.TEXTURE_TABLE3_PALETTE_6666_EXT
    is_palette: bint = with_alpha or kind == gr.TEXTURE_TABLE_PALETTE
    if with_alpha and not has_extension(glide, cards.EXTENSION_PALETTE6666):
        if not glide.strict:  # The Python API has always let this call pass.
            ignore_for(glide, gr.CAUSE_CARD, NULL, "this card lacks PALETTE6666")
    elif is_palette and not first <= last < 256:
        ignore(glide, "last", "is before the first entry, or past 255")
    elif with_alpha and table.size == 0:
        ignore_for(glide, gr.CAUSE_TRACE, "table", "is missing from a trace that is older than palettes with alpha")
    elif check_blob_size(glide, table, lengths.table_bytes(kind, last)):
        glide.has_alpha_palette = with_alpha
        for tmu in range(first_tmu, end_tmu):
            if is_palette:
                load_palette(glide, tmu, table.data, first, last + 1)
            else:
                load_ncc_table(glide, tmu, kind, table.data, NULL_HANDLE)


@native
def grTexDownloadTablePartial(glide: pointer[Glide], tmu: u32, kind: u32, table: Blob, first: u32, last: u32) -> void:
    if kind == gr.TEXTURE_TABLE_PALETTE and has_rule(glide, cards.DRIVER_RULE_SHARED_PALETTE):
        download_table(glide, 0, glide.card.tmus, kind, table, first, last)
    else:
        download_table(glide, tmu, tmu + 1, kind, table, first, last)


@native
def grTexDownloadTable(glide: pointer[Glide], tmu: u32, kind: u32, table: Blob) -> void:
    grTexDownloadTablePartial(glide, tmu, kind, table, 0, 255)


@native
def grTexDownloadTablePartial3(glide: pointer[Glide], kind: u32, table: Blob, first: u32, last: u32) -> void:
    download_table(glide, 0, glide.card.tmus, kind, table, first, last)


@native
def grTexDownloadTable3(glide: pointer[Glide], kind: u32, table: Blob) -> void:
    grTexDownloadTablePartial3(glide, kind, table, 0, 255)


@native
def grTexDownloadTableExt(glide: pointer[Glide], tmu: u32, kind: u32, table: Blob) -> void:
    download_table(glide, tmu, tmu + 1, kind, table, 0, 255)
