"""What a device draws on, and what it does with its frames. Users and `glide run` both set this in the environment."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from glide.driver.environment import live_card, live_filter, read_switch
from glide.errors import UsageError
from glide.platform import system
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

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> Self:
        record, out, threads = (environment.get(f"GLIDE_{name}", "") for name in ("RECORD", "OUT", "THREADS"))
        if threads and not (threads.isdecimal() and 1 <= int(threads) <= MAX_THREADS):
            raise UsageError(f"GLIDE_THREADS must be from 1 to {MAX_THREADS}, not {threads!r}")
        return cls(
            card=live_card(environment=environment),
            record=Path(record).expanduser() if record else None,
            out=Path(out).expanduser() if out else None,
            window=read_switch("GLIDE_WINDOW", environment),
            filter=live_filter(environment),
            threads=int(threads) if threads else None,
        )

    @property
    def wants_window(self) -> bool:
        """By default a device opens a window if there is a display and its frames would otherwise go nowhere."""
        if self.window is not None:
            return self.window
        return not (self.record or self.out) and system.has_display()
