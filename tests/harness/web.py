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
) -> tuple[int, Any, str]:
    """The status, headers and body of the answer."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout_s)
    with contextlib.closing(connection):
        connection.request(method, path, headers={"Accept": "application/json", **(headers or {})})
        response = connection.getresponse()
        return response.status, response.headers, response.read().decode()
