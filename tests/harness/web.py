"""Plain HTTP on loopback."""

import contextlib
import http.client
from collections.abc import Mapping
from typing import Any

from harness.waiting import DEADLINE_S


def request(
    port: int,
    path: str,
    method: str = "GET",
    headers: Mapping[str, str] | None = None,
    timeout_s: float = DEADLINE_S,
    body: Any = None,
) -> tuple[int, Any, str]:
    """The status, headers and body of the answer."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout_s)
    with contextlib.closing(connection):
        usual = {"Accept": "application/json", "Content-Type": "application/json"}
        connection.request(method, path, body, usual | dict(headers or {}))
        response = connection.getresponse()
        return response.status, response.headers, response.read().decode()
