"""Prints a loopback port, and passes its connections on to the port in its argument.

It ends when its input does, since whoever started it may have no right to signal it.
"""

import contextlib
import socket
import sys
import threading
from collections.abc import Callable


def in_background(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()


def copy(source: socket.socket, sink: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


def serve(listener: socket.socket, port: int) -> None:
    while True:
        client, _ = listener.accept()
        server = socket.create_connection(("127.0.0.1", port))
        in_background(copy, client, server)
        in_background(copy, server, client)


if __name__ == "__main__":
    entrance = socket.create_server(("127.0.0.1", 0))
    in_background(serve, entrance, int(sys.argv[1]))
    print(entrance.getsockname()[1], flush=True)
    sys.stdin.read()
