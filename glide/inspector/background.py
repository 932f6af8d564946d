"""Work that goes on while the page is open, and gives way to the user's clicks."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager

from glide.errors import GlideError


class Foreground:
    """Lets one request at a time use the cursors, and holds back the jobs while any request wants them."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._changed = threading.Condition()
        self._requests = 0

    @contextmanager
    def turn(self) -> Iterator[None]:
        self._count(1)
        try:
            with self._turn:
                yield
        finally:
            self._count(-1)

    def wait_until_idle(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._requests, seconds)

    def _count(self, change: int) -> None:
        with self._changed:
            self._requests += change
            self._changed.notify_all()


class Job(ABC):
    """A job in short steps, on a thread of its own. `problems` has what ended it early, or was found on the way."""

    # Even under a stream of requests, a job takes a step this often.
    _LONGEST_WAIT_SECONDS = 1.0

    def __init__(self, foreground: Foreground) -> None:
        self.is_done = False
        self.problems: list[str] = []
        self._foreground = foreground
        self._is_stopping = False
        self._thread = threading.Thread(target=self._run, name=type(self).__name__, daemon=True)

    @abstractmethod
    def steps(self) -> Generator[None]: ...

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._is_stopping = True
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        try:
            with closing(self.steps()) as steps:
                for _ in steps:
                    if self._is_stopping:
                        return
                    self._foreground.wait_until_idle(self._LONGEST_WAIT_SECONDS)
        except (GlideError, OSError) as error:
            self.problems.append(str(error))
        except Exception as error:
            self.problems.append(f"A job in the background failed: {error!r}")
            raise
        finally:
            self.is_done = True
