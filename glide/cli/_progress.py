"""A progress bar that appears after a delay, so that a short job does not even import Rich."""

import sys
import time
from contextlib import ExitStack
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_DELAY_SECONDS = 0.5


class DelayedProgressBar(ExitStack):
    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title
        self._due = time.monotonic() + _DELAY_SECONDS
        self._bar: Progress | None = None

    def update(self, fraction: float | None, note: str) -> None:
        if self._bar is None and time.monotonic() >= self._due:
            self._bar = self._show()
        if self._bar is not None:
            self._bar.update(self._bar.task_ids[0], total=fraction and 1, completed=fraction, note=note)

    def _show(self) -> "Progress":
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

        bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TextColumn("{task.fields[note]}", markup=False),
            TimeRemainingColumn(),
            console=Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True),
            transient=True,
            redirect_stdout=sys.stdout.isatty(),  # Results that go to a pipe must stay there.
        )
        bar.add_task(self._title, total=None, note="")
        return self.enter_context(bar)
