"""Queries about the card and its screen (section 2; cards.md, section 3)."""

from .c import NULL, bint, cast, gr, native, pointer, sst, u32, u64, void
from .memory_map import SMALLEST_SHARE, frame_buffer_mib, shares_memory
from .shadow_registers import send
from .state import Glide
from .status import ignore, output_word

RETRACE_LINES = 40
RESET_HEIGHT = 480
STATUS_NOT_IN_RETRACE = 0x40


@native
def read_register(glide: pointer[Glide], register: u32) -> u32:
    return cast(u32, glide.port.read(glide.port, register))


@native
def fbi_revision(glide: pointer[Glide]) -> u32:
    return glide.card.driver.fbi_revision if glide.card.tmus > 1 else glide.card.driver.one_tmu_fbi_revision


@native
def grSstQueryHardware(glide: pointer[Glide]) -> bint:
    if not glide.ever_started:
        return ignore(glide, NULL, "grGlideInit has not been called")
    output_word(glide, 1)
    output_word(glide, gr.SST_TYPE_VOODOO)
    output_word(glide, frame_buffer_mib(glide))
    output_word(glide, fbi_revision(glide))
    output_word(glide, glide.card.tmus)
    output_word(glide, glide.card.boards > 1)
    for _ in range(glide.card.tmus):
        output_word(glide, glide.card.driver.tmu_revision)
        output_word(glide, SMALLEST_SHARE >> 20 if shares_memory(glide) else glide.card.texture_mib)
    return True


@native
def grSstScreenWidth(glide: pointer[Glide]) -> u32:
    return glide.screen.width


@native
def grSstScreenHeight(glide: pointer[Glide]) -> u32:
    return glide.screen.height


@native
def visible_lines(glide: pointer[Glide]) -> u64:
    return glide.screen.height if glide.screen.height else RESET_HEIGHT


@native
def grSstVideoLine(glide: pointer[Glide]) -> u32:
    """Each query advances the scan line, so a polling loop always ends and replays the same way."""
    glide.screen.scan_line = (cast(u64, glide.screen.scan_line) + 1) % (visible_lines(glide) + RETRACE_LINES)
    return glide.screen.scan_line


@native
def grSstVRetraceOn(glide: pointer[Glide]) -> bint:
    return grSstVideoLine(glide) >= visible_lines(glide)


@native
def grSstStatus(glide: pointer[Glide]) -> u32:
    status = read_register(glide, sst.STATUS)
    return status & ~STATUS_NOT_IN_RETRACE if grSstVRetraceOn(glide) else status


@native
def grSstIsBusy(glide: pointer[Glide]) -> bint:
    return read_register(glide, sst.STATUS) >> 9 & 1


@native
def grBufferNumPending(glide: pointer[Glide]) -> u32:
    return read_register(glide, sst.STATUS) >> 28 & 7


@native
def grSstPerfStats(glide: pointer[Glide]) -> void:
    register: u32
    for register in range(sst.PIXELS_IN, sst.PIXELS_OUT + 4, 4):
        output_word(glide, read_register(glide, register))


@native
def grSstResetPerfStats(glide: pointer[Glide]) -> void:
    send(glide, sst.NOP_CMD, sst.NOP_CMD_RESET_COUNTERS)


@native
def grTriStats(glide: pointer[Glide]) -> void:
    output_word(glide, glide.counts.triangles_in)
    output_word(glide, glide.counts.triangles_out)
