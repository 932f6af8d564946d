"""How much memory the screen and each TMU get, on a card that shares it between them (cards.md, section 2.2)."""

from .c import bint, cards, cast, i64, native, pointer, u32, void
from .card import has_feature
from .state import Glide

# This is the least that 3dfx's driver promises each TMU, and what it answers while no screen is open.
SMALLEST_SHARE = 0x200000


@native
def shares_memory(glide: pointer[Glide]) -> bint:
    return has_feature(glide, cards.FEATURE_SHARED_TEXTURE_MEMORY)


@native
def lowest_buffer_address(glide: pointer[Glide], pages: u32, color_buffers: u32, has_aux: bint) -> u32:
    """Buffers are laid from the top down. The aux buffer starts on an odd page, and the others on even pages."""
    page: u32 = glide.card.frame_bytes // cards.PAGE_BYTES
    if has_aux:
        page = page - pages - 1 | 1
    for _ in range(color_buffers):
        page = page - pages & ~1
    return page * cards.PAGE_BYTES


@native
def tmu_bytes(glide: pointer[Glide]) -> u32:
    """Returns the texture memory that each TMU can address."""
    if not shares_memory(glide):
        return glide.card.texture_bytes
    if not glide.screen.is_open:
        return min(cast(u32, SMALLEST_SHARE), glide.card.texture_bytes // glide.card.tmus)
    rest: i64 = glide.screen.free_bytes
    queue: i64 = glide.card.driver.glide2_queue_bytes if glide.api == 2 else glide.card.driver.glide3_queue_bytes
    pool: u32 = min(max(rest - queue, min(rest, cards.MAX_TMUS * SMALLEST_SHARE)), glide.card.texture_bytes)
    return pool if glide.unified_textures else pool // glide.card.tmus


@native
def tmu_origin(glide: pointer[Glide], tmu: u32) -> u32:
    """Returns where a TMU's address 0 lies in the chip's texture memory."""
    return tmu * tmu_bytes(glide) if shares_memory(glide) and not glide.unified_textures else 0


@native
def unify_textures(glide: pointer[Glide], on: bint) -> void:
    glide.unified_textures = on and glide.card.extensions & cards.EXTENSION_TEXUMA != 0


@native
def frame_buffer_mib(glide: pointer[Glide]) -> u32:
    """Returns the size that Glide reports, which on a card with shared memory leaves out the TMUs' smallest shares."""
    textures: u32 = glide.card.tmus * (SMALLEST_SHARE >> 20) if shares_memory(glide) else 0
    return glide.card.frame_mib - min(textures, glide.card.frame_mib)
