"""Compares proto/hadoop with the definitions compiled into Hadoop's own jars.

Ours may leave out messages, fields and enum values. Whatever they declare must be Hadoop's.
"""

from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    FieldDescriptorProto,
    FileDescriptorSet,
)

from harness import Workspace, stock, tools

PROTOS = sorted((tools.REPOSITORY / "proto/hadoop").glob("*.proto"))


def plain_name(full_name):
    """`.hadoop.common.RpcSaslProto.SaslAuth` and `.heddle.hadoop.RpcSasl.SaslAuth` are one name."""
    return ".".join(part.removesuffix("Proto") for part in full_name.split(".")[3:])


def types_in(scope, messages, enums):
    for definition in (*messages, *enums):
        yield plain_name(f"{scope}.{definition.name}"), definition
    for message in messages:
        yield from types_in(f"{scope}.{message.name}", message.nested_type, message.enum_type)


def load(path: Path):
    """The types of each file in a descriptor set, by name."""
    return {
        file.name: dict(types_in(f".{file.package}", file.message_type, file.enum_type))
        for file in FileDescriptorSet.FromString(path.read_bytes()).file
    }


def members(definition: DescriptorProto | EnumDescriptorProto):
    """What matters on the wire about each field or enum value, by number."""
    if isinstance(definition, EnumDescriptorProto):
        return {value.number: value.name for value in definition.value}
    return {
        field.number: {
            # Hadoop mixes camel case and snake case.
            "name": field.name.replace("_", "").lower(),
            "label": FieldDescriptorProto.Label.Name(field.label),
            "type": FieldDescriptorProto.Type.Name(field.type),
            "type_name": plain_name(field.type_name),
            "default": field.default_value,
            "packed": field.options.packed,
        }
        for field in definition.field
    }


@pytest.fixture(scope="module")
def definitions():
    with Workspace() as workspace:
        ours, hadoops = workspace.root / "ours.pb", workspace.root / "hadoops.pb"
        protoc = [tools.PYTHON, "-m", "grpc_tools.protoc", f"-I{tools.REPOSITORY}"]
        workspace.run([*protoc, f"--descriptor_set_out={ours}", *PROTOS])
        workspace.run(stock("wire.Descriptors", hadoops))
        by_name = {name: item for file in load(hadoops).values() for name, item in file.items()}
        return load(ours), by_name


@pytest.mark.parametrize("file", [str(path.relative_to(tools.REPOSITORY)) for path in PROTOS])
def test_definitions_are_hadoops(definitions, file):
    ours, hadoops = definitions
    assert ours[file]
    assert ours[file].keys() - hadoops.keys() == set()

    differences = [
        f"{name} {number}: ours {member}, Hadoop's {theirs}"
        for name, definition in ours[file].items()
        for number, member in members(definition).items()
        if member != (theirs := members(hadoops[name]).get(number))
    ]
    assert not differences, "\n".join(differences)


def test_no_required_field_is_left_out(definitions):
    """Hadoop's parser refuses a message that lacks one."""
    ours, hadoops = definitions
    missing = [
        f"{name}.{field.name}"
        for file in ours.values()
        for name, definition in file.items()
        if isinstance(definition, DescriptorProto)
        for field in hadoops[name].field
        if field.label == field.LABEL_REQUIRED and field.number not in members(definition)
    ]
    assert missing == []
