"""Opens the right player for a trace of any format."""

from collections.abc import Iterator
from contextlib import ExitStack

from glide.files import StrPath
from glide.traces.call_player import CallPlayer
from glide.traces.formats import open_trace
from glide.traces.player import ALL_FRAMES, Bookmark, Listener, ReplayedFrame
from glide.traces.register_player import RegisterPlayer
from glide.traces.tracebacks import release_locals
from hw.cards import CardSpec, MipRule


def open_player(
    path: StrPath,
    *,
    card: CardSpec | str | None = None,
    mip_rule: MipRule | str | None = None,
    threads: int | None = None,
    on_mismatch: Listener | None = None,
    on_warning: Listener | None = None,
    start: Bookmark | None = None,
) -> CallPlayer | RegisterPlayer:
    """A player for a trace of any format, at its beginning or at `start`.

    It draws on the trace's own card and mip rule, unless `card` or `mip_rule` names another. CallPlayer describes the
    two listeners.
    """
    with ExitStack() as on_failure:
        on_failure.push(lambda kind, error, traceback: release_locals(error))
        trace = open_trace(path)
        on_failure.push(trace)
        spec = trace.choose_card(card, mip_rule)
        player = (
            RegisterPlayer(trace, spec, threads)
            if trace.api is None
            else CallPlayer(trace, spec, threads, on_mismatch, on_warning)
        )
        on_failure.push(player)
        if start:
            player.jump_to(start)
        on_failure.pop_all()
    return player


def replay(
    path: StrPath,
    *,
    frames: range = ALL_FRAMES,
    from_start: bool = False,
    card: CardSpec | str | None = None,
    mip_rule: MipRule | str | None = None,
    threads: int | None = None,
    unfinished: bool = False,
    on_mismatch: Listener | None = None,
) -> Iterator[ReplayedFrame]:
    """Yield the frames of a trace of any format, one at a time. `card` and `mip_rule` override the trace's own.

    With `unfinished`, what was drawn after the last swap comes last, even in a trace that is cut short. A bad trace
    raises TraceError after the frames before the fault. A logged result that differs raises MismatchError, unless
    `on_mismatch` is there to take the message.

    `frames` picks some, and may have a step. Key frames then lead to them, unless the trace is to be played
    `from_start`, or with a `card` or a `mip_rule`.
    """
    with open_player(path, card=card, mip_rule=mip_rule, threads=threads, on_mismatch=on_mismatch) as player:
        seeks = not from_start and card is None and mip_rule is None
        yield from player.frames(frames, unfinished=unfinished, key_frames=seeks)
