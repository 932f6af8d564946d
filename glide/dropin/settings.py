"""What a device draws on, and what it does with its frames. Users and `glide run` both set this in the environment."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from glide.api.constants import VERSIONS
from glide.driver.environment import live_card, live_filter, read_switch
from glide.dropin import MAX_LAST_FRAMES
from glide.errors import UsageError
from glide.platform import system
from glide.text import parse_range
from hw.cards import CardSpec
from hw.threads import MAX_THREADS


@dataclass(frozen=True)
class Settings:
    card: CardSpec
    record: Path | None
    out: Path | None
    window: bool | None
    filter: bool
    threads: int | None
    frames: range | None = None
    last: int | None = None
    paused: bool = False
    fullscreen: bool = False
    smooth: bool = False
    screenshots: Path = Path()
    is_forwarded: bool = False  # The program's calls go to a recorder and to another library, which may be ours too.

    def __post_init__(self) -> None:
        chosen = [f"--{name}" for name in ("frames", "last", "paused") if getattr(self, name)]
        if len(chosen) > 1:
            raise UsageError(f"{' and '.join(chosen)} each say what to record, so give only one of them")
        if chosen and not self.record:
            raise UsageError(f"{chosen[0]} says what to record, so it needs --record FILE")

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> Self:
        record, out, threads, frames, last, screenshots = (
            environment.get(f"GLIDE_{name}", "")
            for name in ("RECORD", "OUT", "THREADS", "FRAMES", "LAST", "SCREENSHOTS")
        )
        return cls(
            card=live_card(environment=environment),
            record=Path(record).expanduser() if record else None,
            out=Path(out).expanduser() if out else None,
            window=read_switch("GLIDE_WINDOW", environment),
            filter=live_filter(environment),
            threads=_count("GLIDE_THREADS", threads, MAX_THREADS),
            frames=parse_range("GLIDE_FRAMES", frames) if frames else None,
            last=_count("GLIDE_LAST", last, MAX_LAST_FRAMES),
            paused=bool(read_switch("GLIDE_PAUSED", environment)),
            fullscreen=bool(read_switch("GLIDE_FULLSCREEN", environment)),
            smooth=bool(read_switch("GLIDE_SMOOTH", environment)),
            screenshots=Path(screenshots).expanduser(),
            is_forwarded=any(f"GLIDE_RECORDER_{api}" in environment for api in VERSIONS),
        )

    def for_device(self, *, is_recorder: bool) -> Self:
        """Of the two libraries behind the forwarding library, one only records and the other only draws."""
        if is_recorder:
            return replace(self, window=False)
        return replace(self, record=None, frames=None, last=None) if self.is_forwarded else self

    @property
    def needs_window(self) -> bool:
        """Whether a window was asked for, so that it is an error to have none."""
        return self.fullscreen if self.window is None else self.window

    @property
    def wants_window(self) -> bool:
        """By default a device opens a window if there is a display, and someone is playing or nothing is written."""
        if self.window is not None or self.needs_window:
            return self.needs_window
        is_playing = self.paused or self.last is not None
        return (is_playing or not (self.record or self.out)) and system.has_display()


def _count(variable: str, text: str, most: int) -> int | None:
    if text and not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= most):
        raise UsageError(f"{variable} must be from 1 to {most}, not {text!r}")
    return int(text) if text else None
