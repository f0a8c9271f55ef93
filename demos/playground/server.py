"""The playground on this machine. It answers only its own page, and runs no code from there."""

import json
import secrets
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from demos.playground.engine import Engine, version_of
from viz.drawing import template
from viz.playground import script, style_sheet

FOLDER = Path(__file__).parent
LARGEST = 5_000_000  # bytes of a request


def page(host: str) -> str:
    """The one HTML page, of the site too. `host` is the file that defines `ask`."""
    scripts = [script(), (FOLDER / host).read_text(encoding="utf-8")]
    return template(FOLDER / "document.html").render(scripts=scripts, style_sheet=style_sheet())


class Server(ThreadingHTTPServer):
    engine: Engine

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.token = secrets.token_urlsafe(16)
        self.hosts = [f"{name}:{self.server_port}" for name in ("127.0.0.1", "localhost")]
        self.address = f"http://{self.hosts[0]}/?token={self.token}"

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exc_info()[1], ConnectionError):  # as when a tab is closed
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    wbufsize = 2**20  # a reply leaves in one piece
    disable_nagle_algorithm = True  # which would hold each reply back for 40 ms

    def do_GET(self) -> None:
        if self._is_allowed("/"):
            self._send(page("to_server.js"), "text/html")

    def do_POST(self) -> None:
        if not self._is_allowed("/ask", "/saved"):
            return
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > LARGEST:
            self.send_error(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
            return
        request, engine = self.rfile.read(int(length)).decode(errors="replace"), self.server.engine
        is_ask = self.path.startswith("/ask")
        if reply := engine.answer(request) if is_ask else json.dumps(version_of(engine.file)):
            self._send(reply, "application/json")
        else:
            self.send_error(HTTPStatus.BAD_REQUEST)

    def _is_allowed(self, *paths: str) -> bool:
        """Another site can reach this port, by its own name too, but cannot forge these."""
        url, host, origin = urlsplit(self.path), self.headers["Host"], self.headers["Origin"]
        token = parse_qs(url.query).get("token", [""])[0]
        is_ours = origin == f"http://{host}" or (origin is None and self.command == "GET")
        has_token = secrets.compare_digest(token.encode(), self.server.token.encode())
        if host not in self.server.hosts or not is_ours or not has_token:
            self.send_error(HTTPStatus.FORBIDDEN, explain="Open the address that arcgrad printed")
        elif url.path not in paths:
            self.send_error(HTTPStatus.NOT_FOUND)
        else:
            return True
        return False

    def _send(self, text: str, kind: str) -> None:
        body = text.encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("Content-Security-Policy", "connect-src 'self'; frame-ancestors 'none'")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """A drag makes dozens of requests a second."""
