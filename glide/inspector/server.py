"""The inspector's web server. It listens on loopback alone."""

import logging
import socket
import threading
from typing import Any, Self

from waitress import wasyncore
from waitress.server import create_server

from glide.errors import UsageError
from glide.inspector.guards import HOST, Guard
from glide.inspector.inspection import Inspection
from glide.inspector.routes import create_application

# A browser opens six connections to a server, and a user may have a second tab.
_THREADS = 12
_NO_BODY_BYTES = 1024
_ANSWER_BYTES = 256 << 20  # A larger answer would go to the browser by way of a temporary file.


class Server:
    """Serves from a thread of its own until it is closed. Port 0 takes any free port.

    `url` is the page's address. `launch_url` leads there once.
    """

    def __init__(self, inspection: Inspection, port: int = 0) -> None:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # Requests that wait their turn are no fault.
        guard = Guard(create_application(inspection))
        self._channels: dict[int, Any] = {}
        try:
            # Waitress would bind in a way that, on Windows, shares a port that is in use.
            listener = socket.create_server((HOST, port))
        except OSError as error:
            raise UsageError(f"cannot listen on port {port}: {error.strerror}") from error
        self.port: int = listener.getsockname()[1]
        self._server: Any = create_server(
            guard,
            self._channels,
            sockets=[listener],
            threads=_THREADS,
            max_request_body_size=_NO_BODY_BYTES,
            outbuf_overflow=_ANSWER_BYTES,
        )
        self.url, self.launch_url = (f"http://{HOST}:{self.port}/{key}/" for key in (guard.secret, guard.ticket))
        self._thread = threading.Thread(target=self._server.run, name="server", daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Finish the requests under way. The server's own thread then closes the sockets, which ends its loop."""
        self._server.task_dispatcher.shutdown()
        self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._channels))
        self._thread.join()
