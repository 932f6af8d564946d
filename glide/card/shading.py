"""Choosing the textures that later triangles use, and how they mix. `Card` documents the arguments."""

from numpy.typing import ArrayLike

from glide.api import constants as gr
from glide.card.arrays import describe
from glide.card.calls.arguments import as_integer
from glide.card.calls.session import Session
from glide.card.texture_cache import TextureCache
from glide.card.textures.texture import Table, Texture, palette_for
from glide.errors import UsageError
from hw.cards import CARDS, MAX_TMUS, Extension

BOTH_LEVELS = int(gr.LevelMask.BOTH)

_TMUS = range(MAX_TMUS)
_LEVEL_MASKS = range(gr.LevelMask.EVEN, gr.LevelMask.BOTH + 1)
_LOCAL_ALONE = gr.CombineFunction.LOCAL, gr.CombineFactor.NONE
_PRODUCT = gr.CombineFunction.SCALE_OTHER, gr.CombineFactor.LOCAL


def has(session: Session, extension: Extension) -> bool:
    return session.api == 3 and extension in session.card.extensions


def require(session: Session, extension: Extension, subject: str) -> None:
    if not has(session, extension):
        cards = ", ".join(name for name, row in CARDS.items() if extension in row.extensions)
        raise UsageError(
            f"{subject} needs Glide 3's extension {extension.name}, but this is Glide {session.api} on "
            f"{session.card.title}. Use Card3 with one of these cards: {cards}"
        )


def bind(
    session: Session, cache: TextureCache, texture: Texture, tmu: int, palette: ArrayLike | None, levels: int
) -> None:
    if not isinstance(texture, Texture):
        raise UsageError(f"bind: texture must be a glide.Texture, not {describe(texture)}")
    tmu = as_integer("bind: tmu", _TMUS, None, tmu)
    if tmu >= session.card.tmus:
        raise UsageError(f"bind: tmu is {tmu}, but {session.card.title} has no such TMU")
    levels = as_integer("bind: levels", _LEVEL_MASKS, gr.LevelMask, levels)
    table = texture.typed_table
    if palette is not None:
        table = Table.of_palette(palette_for(texture.format, palette, "bind: palette"))
    _check_table(session, table, "bind")
    with session.chip.lock:
        cache.bind(session, texture, tmu, levels, table)


def shade(
    session: Session,
    cache: TextureCache,
    texture: Texture | None,
    second: Texture | None,
    bilinear: bool,
    wrap: bool,
    mirror: bool,
) -> None:
    _check_layers(session, cache, texture, second)
    filter = gr.TextureFilter.BILINEAR if bilinear else gr.TextureFilter.POINT_SAMPLED
    clamp = int(gr.TextureClamp.WRAP if wrap else gr.TextureClamp.CLAMP)
    if mirror:
        if not wrap:
            raise UsageError("shade: mirror needs wrap, since a clamped texture does not repeat")
        require(session, Extension.TEXMIRROR, "shade: mirror")
        clamp = gr.TextureClamp3.MIRROR_EXT
    with session.chip.lock:
        for tmu, layer, mix in ((0, texture, _PRODUCT if second else _LOCAL_ALONE), (1, second, _LOCAL_ALONE)):
            if layer:
                bind(session, cache, layer, tmu, None, gr.LevelMask.BOTH)
                session.call("grTexCombine", tmu, *mix, *mix, False, False)
                session.call("grTexFilterMode", tmu, filter, filter)
                session.call("grTexClampMode", tmu, clamp, clamp)
                session.call("grTexMipMapMode", tmu, gr.MipMapMode.NEAREST, False)
        if second and session.api == 2:
            session.call("grHints", gr.Hint.STWHINT, gr.StwHint.ST_DIFF_TMU1)
        mix, other = (_PRODUCT, gr.CombineOther.TEXTURE) if texture else (_LOCAL_ALONE, gr.CombineOther.NONE)
        for unit in ("grColorCombine", "grAlphaCombine"):
            session.call(unit, *mix, gr.CombineLocal.ITERATED, other, False)


def _check_layers(session: Session, cache: TextureCache, texture: Texture | None, second: Texture | None) -> None:
    for name, layer in (("texture", texture), ("second", second)):
        if not isinstance(layer, Texture | None):
            raise UsageError(f"shade: {name} must be a glide.Texture, not {describe(layer)}")
        if layer:
            _check_table(session, layer.typed_table, "shade")
    if not second:
        return
    if not texture:
        raise UsageError("shade: second needs a first texture")
    if session.card.tmus == 1:
        raise UsageError(f"shade: second needs a second TMU, but {session.card.title} has one. Draw in two passes.")
    both_have_palettes = texture.palette is not None and second.palette is not None
    if cache.shares_palette and both_have_palettes and texture.table != second.table:
        raise UsageError(
            f"shade: the two textures have different palettes, but Glide 2 on {session.card.title} gives both TMUs "
            "the same one. Share a palette, give one texture another format, or use Card3."
        )


def _check_table(session: Session, table: Table | None, where: str) -> None:
    if table and table.has_alpha:
        require(session, Extension.PALETTE6666, f"{where}: a palette with alpha")
