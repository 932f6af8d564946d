"""What a device does with its frames. `glide run` and users alike say so through the environment."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from glide.errors import UsageError
from hw.threads import MAX_THREADS

_SWITCH = {"1": True, "yes": True, "on": True, "true": True, "0": False, "no": False, "off": False, "false": False}


@dataclass(frozen=True)
class Settings:
    record: Path | None = None
    out: Path | None = None
    window: bool | None = None
    threads: int | None = None

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> Self:
        record, out, window, threads = (
            environment.get(f"GLIDE_{name}", "") for name in ("RECORD", "OUT", "WINDOW", "THREADS")
        )
        if window and window.lower() not in _SWITCH:
            raise UsageError(f"GLIDE_WINDOW must be 1 or 0, not {window!r}")
        if threads and not (threads.isdecimal() and 1 <= int(threads) <= MAX_THREADS):
            raise UsageError(f"GLIDE_THREADS must be from 1 to {MAX_THREADS}, not {threads!r}")
        return cls(
            Path(record).expanduser() if record else None,
            Path(out).expanduser() if out else None,
            _SWITCH.get(window.lower()),
            int(threads) if threads else None,
        )

    def to_environment(self) -> dict[str, str]:
        values = {
            "GLIDE_RECORD": self.record and self.record.absolute(),
            "GLIDE_OUT": self.out and self.out.absolute(),
            "GLIDE_WINDOW": None if self.window is None else int(self.window),
            "GLIDE_THREADS": self.threads,
        }
        return {name: str(value) for name, value in values.items() if value is not None}

    def wants_window(self, environment: Mapping[str, str]) -> bool:
        """Unless told, a device opens one if there is a display and its frames would otherwise go nowhere."""
        if self.window is not None:
            return self.window
        return not (self.record or self.out) and bool(environment.get("DISPLAY") or environment.get("WAYLAND_DISPLAY"))
