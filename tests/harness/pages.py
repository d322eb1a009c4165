"""A web server that stands for an application's own UI."""

import contextlib
import http.server
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from email.message import Message
from typing import Any

from harness.api import Api


@dataclass
class Site:
    port: int = 0
    # By path: a status, headers and a body.
    answers: dict[str, tuple[int, Mapping[str, str], str]] = field(default_factory=dict)
    requests: list[tuple[str, str, Message, bytes]] = field(default_factory=list)

    def add_page(self, path: str, html: str) -> None:
        self.answers[path] = (200, {"Content-Type": "text/html"}, html)


@contextlib.contextmanager
def serve() -> Iterator[Site]:
    site = Site()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            site.requests.append((self.command, self.path, self.headers, body))
            status, headers, text = site.answers.get(self.path.split("?")[0], (404, {}, "none"))
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text.encode())

        do_PUT = do_GET  # noqa: N815

        def log_message(self, *_: Any) -> None:
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        site.port = server.server_port
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield site
        server.shutdown()


def register(api: Api, tracking_url: str, **fields: Any) -> tuple[str, str]:
    """Starts an application whose AM is the caller. Returns its id and its token."""
    submitted = api.call("Submit", **fields)
    api.call("Register", token=submitted.master_token, tracking_url=tracking_url)
    return submitted.application_id, submitted.master_token
