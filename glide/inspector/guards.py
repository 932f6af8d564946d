"""Who may ask the server, and what a browser may do with its answers."""

import re
import secrets
import threading
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wrappers import Response

HOST = "127.0.0.1"

# Any port will do, since an SSH tunnel may give the server another.
_OWN_HOST = re.compile(rf"({re.escape(HOST)}|localhost)(:[0-9]+)?", re.IGNORECASE)

# The page runs only its own scripts, asks only this server, and tells nobody its address.
_HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    ("Cross-Origin-Opener-Policy", "same-origin"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
]


class Guard:
    """Passes a request on only if it names this machine, comes from no other origin, and has the secret.

    The secret is the first part of every path. A cookie would go to every other server on this machine too. The
    `ticket` leads to the secret once. It is for starting a browser, whose command line other users can read.
    """

    def __init__(self, application: WSGIApplication) -> None:
        self.secret, self.ticket = secrets.token_urlsafe(18), secrets.token_urlsafe(18)
        self._application = application
        self._ticket_used = threading.Lock()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        response = Response.from_app(self._answerer(environ), environ)
        response.headers.extend(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response(environ, start_response)

    def _answerer(self, environ: WSGIEnvironment) -> WSGIApplication:
        host = environ.get("HTTP_HOST", "")
        if not _OWN_HOST.fullmatch(host):
            return _refusal(f"The inspector answers only to {HOST} and localhost.")
        if environ.get("HTTP_ORIGIN", f"http://{host}") != f"http://{host}" or _is_from_another_page(environ):
            return _refusal("The inspector answers only its own page.")

        key, slash, rest = environ.get("PATH_INFO", "")[1:].partition("/")
        if _is_same(key, self.secret) and slash:
            environ |= {"SCRIPT_NAME": f"/{key}", "PATH_INFO": f"/{rest}"}
            return self._application
        if _is_same(key, self.secret) or (_is_same(key, self.ticket) and self._ticket_used.acquire(blocking=False)):
            return Response(status=303, headers={"Location": f"/{self.secret}/"})
        return _refusal("This address lacks the secret of this run. Use the one that glide inspect printed.")


def _is_from_another_page(environ: WSGIEnvironment) -> bool:
    """A link from elsewhere may open the page in a tab, and nothing else."""
    is_own = environ.get("HTTP_SEC_FETCH_SITE", "none") in ("none", "same-origin")
    opens_page = environ.get("HTTP_SEC_FETCH_DEST") == "document" and environ.get("PATH_INFO", "").endswith("/")
    return not (is_own or opens_page)


def _is_same(given: str, wanted: str) -> bool:
    return secrets.compare_digest(given.encode(), wanted.encode())


def _refusal(message: str) -> Response:
    return Response(message + "\n", 403)
