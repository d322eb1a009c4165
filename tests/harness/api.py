"""A client of Heddle's gRPC services, on stock grpcio."""

from collections.abc import Iterator
from typing import Any, Self

import grpc  # type: ignore[import-untyped]

from harness import protos
from harness.waiting import DEADLINE_S

_SERVICES = (
    "heddle.v1.Applications",
    "heddle.v1.Masters",
    "heddle.v1.Cluster",
    "heddle.v1.Admin",
    "heddle.v1.Nodes",
    "heddle.node.NodeLink",
)


class Api:
    """A context manager. Methods go by their bare names, and a request's fields by keyword."""

    def __init__(self, port: int, user: str = "", proxy: str = "") -> None:
        self._claim = [("heddle-user-bin", user.encode()), ("heddle-proxy-bin", proxy.encode())]
        self.channel = grpc.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)])
        services = map(protos.pool().FindServiceByName, _SERVICES)
        self.methods = {method.name: method for each in services for method in each.methods}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.channel.close()

    def open(self, method_name: str, **fields: Any) -> Iterator[Any]:
        """Starts a call and does not wait. The result yields its responses, and has cancel()."""
        request = protos.message_class(self.methods[method_name].input_type.full_name)(**fields)
        return self.open_raw(method_name, request.SerializeToString())

    def open_raw(self, method_name: str, request: bytes) -> Iterator[Any]:
        method = self.methods[method_name]
        stub = self.channel.stream_stream(
            f"/{method.containing_service.full_name}/{method.name}",
            response_deserializer=protos.message_class(method.output_type.full_name).FromString,
        )
        responses: Iterator[Any] = stub(iter([request]), DEADLINE_S, self._claim)
        return responses

    def call(self, method_name: str, **fields: Any) -> Any:
        """Waits for a call to end, and returns its last response."""
        return list(self.open(method_name, **fields))[-1]

    def failure(self, method_name: str, **fields: Any) -> tuple[str, str]:
        """Makes a call that must fail."""
        return failure_of(self.open(method_name, **fields))


def failure_of(call: Iterator[Any]) -> tuple[str, str]:
    """The name of the status code, and the message, of a call that must fail with no response."""
    try:
        response = next(call, None)
    except grpc.RpcError as error:
        return error.code().name, error.details()
    raise AssertionError(f"the call succeeded: {response}")
