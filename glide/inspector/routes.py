"""The server's paths: the page's own files, the answers, thumbnails, and a frame as a trace."""

import base64
import json
import tempfile
from collections.abc import Callable
from importlib import resources
from pathlib import Path, PurePath

import flask
import msgspec
import numpy as np

from glide.errors import GlideError
from glide.inspect import trim
from glide.inspector.answers import call, divergence, frame, overview, pixel, scene, state, textures
from glide.inspector.answers.query import Json, Query
from glide.inspector.inspection import Inspection

ANSWERS: dict[str, Callable[[Inspection, Query], Json]] = {
    "sides": overview.sides,
    "timeline": overview.timeline,
    "locate": overview.locate,
    "in-step": overview.in_step,
    "frame": frame.frame,
    "rows": frame.rows,
    "search": frame.search,
    "scene": scene.scene,
    "call": call.call,
    "state": state.state,
    "textures": textures.textures,
    "pixel": pixel.pixel,
    "last-write": pixel.last_write,
    "divergence": divergence.divergence,
}

# The registry of some Windows machines gives scripts a type that browsers refuse, so the types are not looked up.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FOLDERS = ("inspector/page", "picture_viewer")


def create_application(inspection: Inspection) -> flask.Flask:
    application, files = flask.Flask(__name__, static_folder=None), _read_page_files()

    @application.get("/")
    @application.get("/<path:name>")
    def page_file(name: str = "inspector/page/index.html") -> flask.Response:
        if name not in files:
            flask.abort(404)
        return flask.Response(files[name], mimetype=_MEDIA_TYPES[PurePath(name).suffix])

    @application.get("/api/<question>")
    def answer(question: str) -> flask.Response:
        if question not in ANSWERS:
            flask.abort(404)
        return _json_response(ANSWERS[question](inspection, _query()))

    @application.get("/api/save")
    def save() -> flask.Response:
        return flask.Response(_frame_as_trace(inspection, _query()), mimetype="application/octet-stream")

    @application.get("/thumbnails/<int:number>")
    def thumbnail(number: int) -> flask.Response:
        jpeg = inspection.timeline.thumbnail(number) or flask.abort(404)
        return flask.Response(jpeg, mimetype="image/jpeg")

    @application.errorhandler(GlideError)
    @application.errorhandler(OSError)
    @application.errorhandler(msgspec.ValidationError)
    def report(error: Exception) -> tuple[flask.Response, int]:
        # A frame that a trace lacks, or a fault in it, is an answer like any other.
        return _json_response({"error": str(error)}), 400 if isinstance(error, msgspec.ValidationError) else 200

    return application


def _read_page_files() -> dict[str, bytes]:
    """All are read at the start, so that no path from a request ever reaches the file system."""
    return {
        f"{folder}/{file.name}": file.read_bytes()
        for folder in _FOLDERS
        for file in resources.files("glide").joinpath(folder).iterdir()
        if PurePath(file.name).suffix in _MEDIA_TYPES
    }


def _query() -> Query:
    return msgspec.convert(flask.request.args.to_dict(), Query, strict=False)


def _json_response(answer: Json) -> flask.Response:
    return flask.Response(json.dumps(answer, default=_base64), mimetype="application/json")


def _base64(value: object) -> str:
    if not isinstance(value, bytes | np.ndarray):
        raise TypeError(f"an answer cannot hold a {type(value).__name__}")
    return base64.b64encode(value if isinstance(value, bytes) else value.tobytes()).decode()


def _frame_as_trace(inspection: Inspection, query: Query) -> bytes:
    """The browser saves the file, so the server never writes where a request says."""
    with inspection.turn(), tempfile.TemporaryDirectory() as folder:
        cursor, number = inspection.trace(query.side).cursor, inspection.own_frame(query.side, query.frame)
        path = Path(folder) / ("frame.gtrace" if cursor.api else "frame.vood.xz")
        trim(cursor, path, range(number, number + 1))
        return path.read_bytes()
