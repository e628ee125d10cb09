"""The web server and its guards. Every address starts with the token, so the page's own files need it too."""

import hmac
import secrets
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, jsonify, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import WSGIRequestHandler, make_server

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.editor.actions import Request
from scorecard_kit.editor.destinations import Notice
from scorecard_kit.editor.page_view import PageView
from scorecard_kit.editor.refitting import explained
from scorecard_kit.editor.session import OutOfDateError, Session
from scorecard_kit.editor.words import in_page_words, words

HOST = "127.0.0.1"
MAX_BODY = 1_000_000
STATIC = Path(__file__).with_name("static")
_LONGEST_WAIT = 20  # seconds for which a page's request for news is held
_THREAD_TURN = 0.0005  # seconds. Python's usual 0.005 makes an edit wait on the refit after every call of NumPy
# Our own list, since Windows' registry may call a script text/plain.
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class _Unlogged(WSGIRequestHandler):
    def log(self, *_: Any, **__: Any) -> None:
        """A line of the log would hold the token."""


def _guard(token: str) -> None:
    port = request.environ["SERVER_PORT"]
    host = request.headers.get("Host")
    if host not in (f"{HOST}:{port}", f"localhost:{port}"):
        abort(403, "The editor answers only at the link that it printed.")
    if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        abort(403, "The editor answers only its own page.")
    if not hmac.compare_digest(request.path.split("/")[1].encode(errors="replace"), token.encode()):
        abort(403, "This is not the editor's link. Open the whole link that it printed when it started.")


def _application(session: Session, token: str) -> Flask:
    app, view = Flask(__name__, static_folder=None), PageView(session)
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY
    files = {file.name: file for file in STATIC.iterdir() if file.suffix in _TYPES}
    commands: dict[str, Callable[[Request], Notice | None]] = {
        "edit": session.edit,
        "undo": session.undo,
        "redo": session.redo,
        "reason": session.give_reason,
        "hold-outs": session.show_hold_outs,
        "save": session.save,
        "pack": session.write_pack,
        "done": session.finish,
        "quit": session.quit,
    }

    def with_state(**more: str) -> Response:
        with session.changed:
            return jsonify(state=view.state(request.args.get("variable", "")), **more)

    app.before_request(lambda: _guard(token))

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(Exception)
    def refuse(error: Exception) -> tuple[Response, int]:
        if isinstance(error, HTTPException):
            return jsonify(error=error.description), error.code or 400
        return jsonify(error=explained(error)), 500

    @app.get(f"/{token}/")
    @app.get(f"/{token}/<name>")
    def static_file(name: str = "index.html") -> Response:
        if name not in files:
            abort(404, "The editor has no such page.")
        return Response(files[name].read_bytes(), mimetype=_TYPES[files[name].suffix])

    @app.get(f"/{token}/words")
    def page_words() -> Response:
        return jsonify(words())

    @app.get(f"/{token}/state")
    def state() -> Response:
        after = request.args.get("after", type=int)
        with session.changed:
            session.changed.wait_for(lambda: session.tick != after or session.ended.is_set(), _LONGEST_WAIT)
        return with_state()

    @app.post(f"/{token}/<name>")
    def command(name: str) -> tuple[Response, int]:
        if name not in commands:
            abort(404, "The editor has no such command.")
        try:
            notice = commands[name](Request(request.get_json(silent=True)))
        except ScorecardError as error:
            return with_state(error=in_page_words(str(error))), 409 if isinstance(error, OutOfDateError) else 400
        return with_state(**(notice._asdict() if notice else {})), 200

    return app


@contextmanager
def serving(session: Session) -> Iterator[str]:
    """Serve the session on a free port of this machine, and give the page's link. The session ends with it."""
    token = secrets.token_urlsafe(32)
    server = make_server(HOST, 0, _application(session, token), threaded=True, request_handler=_Unlogged)
    thread = threading.Thread(target=server.serve_forever, args=(0.1,), name="scorecard-kit editor", daemon=True)
    usual_turn = sys.getswitchinterval()
    sys.setswitchinterval(_THREAD_TURN)
    thread.start()
    try:
        yield f"http://{HOST}:{server.port}/{token}/"
    finally:
        session.close()
        with session.refitter.fitting:  # a pack that is being written is finished first
            server.shutdown()
        thread.join()
        sys.setswitchinterval(usual_turn)
