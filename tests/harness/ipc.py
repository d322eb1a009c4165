"""Hadoop IPC byte by byte, for what the stock client would never send."""

import socket
import struct
from collections.abc import Iterator
from typing import Any

from harness import protos
from harness.waiting import DEADLINE_S

PREAMBLE = b"hrpc\x09\x00\x00"

_CLIENT_PROTOCOL = "org.apache.hadoop.yarn.api.ApplicationClientProtocolPB"
_CONTEXT_CALL_ID = -3
_FINAL_PACKET = b"\x10\x00"  # A field of the header that Hadoop insists on, and Heddle ignores.


class RemoteError(Exception):
    """Reads as `ExceptionClass: message`."""


def message(name: str, /, **fields: Any) -> Any:
    return protos.message_class(f"heddle.hadoop.{name}")(**fields)


def frame(payload: bytes) -> bytes:
    return struct.pack(">I", len(payload)) + payload


def greeting(user: str = "", proxy: str = "") -> bytes:
    """All that comes before the first call. With no `user`, the caller is the socket's owner."""
    context = message(
        "IpcConnectionContext", user_info={"effective_user": user, "real_user": proxy or None}
    )
    return PREAMBLE + _request(_CONTEXT_CALL_ID, context.SerializeToString())


def call_frame(method: str, request: bytes = b"") -> bytes:
    names = message(
        "RequestHeader",
        method_name=method,
        declaring_class_protocol_name=_CLIENT_PROTOCOL,
        client_protocol_version=1,
    )
    return _request(0, names.SerializeToString(), request)


def connect(port: int) -> socket.socket:
    return socket.create_connection(("127.0.0.1", port), DEADLINE_S)


def read_reply(connection: socket.socket) -> bytes:
    """Returns the response in the next frame, or raises the failure in it."""
    with connection.makefile("rb", buffering=0) as stream:

        def read(size: int) -> bytes:
            data = b""
            while len(data) < size:
                if not (more := stream.read(size - len(data))):
                    raise EOFError("the server closed the connection")
                data += more
            return data

        parts = _split(read(int.from_bytes(read(4))))
    header = message("RpcResponseHeader").FromString(next(parts))
    if header.status != header.SUCCESS:
        raise RemoteError(f"{header.exception_class_name}: {header.error_msg}")
    return next(parts)


def call(port: int, method: str, user: str = "", proxy: str = "", **fields: Any) -> Any:
    """One call of the client protocol, on a connection of its own."""
    name = (method[0].upper() + method[1:]).removeprefix("Force")
    request = message(f"{name}Request", **fields).SerializeToString()
    with connect(port) as connection:
        connection.sendall(greeting(user, proxy) + call_frame(method, request))
        return message(f"{name}Response").FromString(read_reply(connection))


def submit(port: int, user: str = "", **context: Any) -> Any:
    """Submits an application with these fields in its context, and returns its id."""
    application = call(port, "getNewApplication", user).application_id
    fields = {"application_id": application, "resource": {"memory": 1024, "virtual_cores": 1}}
    call(port, "submitApplication", user, application_submission_context=fields | context)
    return application


def _request(call_id: int, *parts: bytes) -> bytes:
    header = message(
        "RpcRequestHeader", rpc_kind="RPC_PROTOCOL_BUFFER", call_id=call_id, client_id=bytes(16)
    )
    parts = (header.SerializeToString() + _FINAL_PACKET, *parts)
    return frame(b"".join(_varint(len(part)) + part for part in parts))


def _varint(number: int) -> bytes:
    if number < 0x80:
        return bytes([number])
    return bytes([number & 0x7F | 0x80]) + _varint(number >> 7)


def _split(payload: bytes) -> Iterator[bytes]:
    """The messages in a frame, each of which follows its length as a varint."""
    while payload:
        width = next(index for index, byte in enumerate(payload, 1) if byte < 0x80)
        size = sum((byte & 0x7F) << 7 * index for index, byte in enumerate(payload[:width]))
        yield payload[width : width + size]
        payload = payload[width + size :]
