"""Loading a TMU's palette and NCC tables (section 8.2)."""

from .arguments import Blob
from .c import array_ptr, declare, gr, lengths, load_u32, native, pointer, sst, u8, u32, void
from .shadow_registers import to_tmu
from .state import TMU_COUNT, Glide
from .status import check_blob_size, ignore
from .texture_types import NULL_HANDLE, WordBuffer


@native
def load_ncc_table(glide: pointer[Glide], tmu: u32, table: u32, ncc: array_ptr[u8], owner: u32) -> void:
    packed_data = ncc + 64
    glide.port.write_words(glide.port, to_tmu(tmu) | (sst.NCC_TABLE1 if table else sst.NCC_TABLE0), packed_data, 12)
    glide.manager.pools[tmu].ncc_owners[table] = owner


@native
def load_palette(glide: pointer[Glide], tmu: u32, colors: array_ptr[u8], first: u32, end: u32) -> void:
    """The chip takes palette entries through the last eight words of NCC table 0, if their top bit is set."""
    row = declare(WordBuffer)
    entry: u32
    for entry in range(first, end):
        row.words[entry] = (0x80 | entry >> 1) << 24 | load_u32(colors + 4 * entry) & 0xFFFFFF
    while first < end:
        count = min(8 - (first & 7), end - first)
        register = to_tmu(tmu) | sst.NCC_TABLE0 + 4 * (4 + (first & 7))
        glide.port.write_words(glide.port, register, row.words + first, count)
        first += count


@native
def grTexDownloadTablePartial(glide: pointer[Glide], tmu: u32, kind: u32, table: Blob, first: u32, last: u32) -> void:
    if kind == gr.TEXTURE_TABLE_PALETTE and not first <= last < 256:
        ignore(glide, "last", "is before the first entry, or past 255")
    elif not check_blob_size(glide, table, lengths.table_bytes(kind, last)):
        return
    elif kind == gr.TEXTURE_TABLE_PALETTE:
        load_palette(glide, tmu, table.data, first, last + 1)
    elif kind != gr.TEXTURE_TABLE3_PALETTE_6666_EXT:
        load_ncc_table(glide, tmu, kind, table.data, NULL_HANDLE)


@native
def grTexDownloadTable(glide: pointer[Glide], tmu: u32, kind: u32, table: Blob) -> void:
    grTexDownloadTablePartial(glide, tmu, kind, table, 0, 255)


@native
def grTexDownloadTablePartial3(glide: pointer[Glide], kind: u32, table: Blob, first: u32, last: u32) -> void:
    for tmu in range(TMU_COUNT):
        grTexDownloadTablePartial(glide, tmu, kind, table, first, last)


@native
def grTexDownloadTable3(glide: pointer[Glide], kind: u32, table: Blob) -> void:
    grTexDownloadTablePartial3(glide, kind, table, 0, 255)


@native
def grTexDownloadTableExt(glide: pointer[Glide], tmu: u32, kind: u32, table: Blob) -> void:
    grTexDownloadTable(glide, tmu, kind, table)
