// Between Hadoop's messages and the values of common/.

#pragma once

#include "common/container_exit.h"
#include "common/ids.h"
#include "common/resource_types.h"
#include "common/status.h"
#include "proto/hadoop/records.pb.h"

namespace heddle::rpc {

ApplicationId FromWire(const hadoop::ApplicationId& id);
AttemptId FromWire(const hadoop::ApplicationAttemptId& id);
ContainerId FromWire(const hadoop::ContainerId& id);
NodeId FromWire(const hadoop::NodeId& id);

hadoop::ApplicationId ToWire(const ApplicationId& id);
hadoop::ApplicationAttemptId ToWire(const AttemptId& id);
hadoop::ContainerId ToWire(const ContainerId& id);
hadoop::NodeId ToWire(const NodeId& id);

// Fails on a negative amount, or on any amount of a type that is not in `types`.
Result<Resources> FromWire(const hadoop::Resource& resource, const ResourceTypes& types);
hadoop::Resource ToWire(const Resources& amounts, const ResourceTypes& types);

hadoop::Priority PriorityToWire(int priority);

// Of a container that has ended.
hadoop::ContainerStatus ToWire(const ContainerId& id, const ContainerExit& exit);

// The same, into a blank message. One that has been cleared keeps its parts, so nothing is
// allocated.
void Fill(const ApplicationId& id, hadoop::ApplicationId& wire);
void Fill(const AttemptId& id, hadoop::ApplicationAttemptId& wire);
void Fill(const ContainerId& id, hadoop::ContainerId& wire);
void Fill(const NodeId& id, hadoop::NodeId& wire);
void Fill(const Resources& amounts, const ResourceTypes& types, hadoop::Resource& wire);
void Fill(const ContainerId& id, const ContainerExit& exit, hadoop::ContainerStatus& wire);

// Where the node with that web address serves a container's logs.
std::string LogsUrl(const std::string& node_web, const ContainerId& id, const std::string& user);

// `text`, with each byte that is not part of a UTF-8 character replaced. Hadoop's messages may
// hold any bytes, but those of the public API may not.
std::string ValidUtf8(const std::string& text);

// With the field names of the .proto file, and with numbers and strings that are at their defaults.
std::string ToJson(const google::protobuf::Message& message, bool is_indented = false);

}  // namespace heddle::rpc
