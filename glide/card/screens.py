"""Opening the screen that a `Card` starts with."""

from glide.api import constants as gr
from glide.card.calls.session import Session
from glide.errors import UsageError
from hw.cards import CARDS, DEFAULT_CARD, CardSpec

_COLOR_BUFFERS = 2


def screen_sizes(card: CardSpec, aux: bool = True) -> list[tuple[int, int]]:
    """The widths and heights that a card has room for, with or without an aux buffer."""
    return sorted((mode.width, mode.height) for mode in card.screens if card.fits(mode, _COLOR_BUFFERS, int(aux)))


SCREEN_SIZES = tuple(screen_sizes(DEFAULT_CARD))
"""The sizes that the default card can open."""


def open_screen(session: Session, where: str, width: int, height: int, aux: bool) -> None:
    if (width, height) not in screen_sizes(session.card, aux):
        raise UsageError(f"{where}: {_explain_size(session.card, width, height, aux)}")
    resolution = gr.Resolution[f"RESOLUTION_{width:.0f}x{height:.0f}"]
    mode = resolution, gr.Refresh.REFRESH_60Hz, gr.ColorFormat.ARGB, gr.Origin.UPPER_LEFT
    session.call("grGlideInit")
    session.call("grSstSelect", 0)
    session.call("grSstWinOpen", 0, *mode, _COLOR_BUFFERS, int(aux))


def _explain_size(card: CardSpec, width: int, height: int, aux: bool) -> str:
    sizes = ", ".join("{}x{}".format(*size) for size in screen_sizes(card, aux))
    message = f"width and height must be one of {sizes} on {card.title}, not {width!r}x{height!r}"
    if not sizes:
        message = f"{card.title} has too little memory for any screen{' with an aux buffer' * aux}"
    if (width, height) in screen_sizes(card, aux=False):
        message += ". That size fits only without a depth buffer (aux=False)"
    if others := [name for name, row in CARDS.items() if (width, height) in screen_sizes(row, aux)]:
        message += f". Cards that have it: {', '.join(others)}"
    return message
