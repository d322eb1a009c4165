"""The repository's .proto files as Python classes, compiled on first use."""

import functools
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper

from harness import tools


@functools.cache
def pool() -> Any:
    sources = [
        path.relative_to(tools.REPOSITORY) for path in tools.REPOSITORY.glob("proto/*/*.proto")
    ]
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "descriptors")
        protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", "--include_imports"]
        subprocess.run([*protoc, f"-o{output}", *sources], cwd=tools.REPOSITORY, check=True)
        files = descriptor_pb2.FileDescriptorSet.FromString(output.read_bytes()).file
    compiled = descriptor_pool.DescriptorPool()
    for file in files:
        compiled.Add(file)
    return compiled


def message_class(full_name: str) -> Any:
    return message_factory.GetMessageClass(pool().FindMessageTypeByName(full_name))


def enum(full_name: str) -> Any:
    return EnumTypeWrapper(pool().FindEnumTypeByName(full_name))
