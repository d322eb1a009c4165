#include "rpc/convert.h"

#include <google/protobuf/stubs/common.h>
#include <google/protobuf/stubs/stringpiece.h>
#include <google/protobuf/util/json_util.h>

#include "common/text.h"

namespace heddle::rpc {
namespace {

template <typename Wire, typename... Values>
Wire Filled(const Values&... values) {
  Wire wire;
  Fill(values..., wire);
  return wire;
}

}  // namespace

ApplicationId FromWire(const hadoop::ApplicationId& id) {
  return {id.cluster_timestamp(), id.id()};
}

AttemptId FromWire(const hadoop::ApplicationAttemptId& id) {
  return {FromWire(id.application_id()), id.attempt_id()};
}

ContainerId FromWire(const hadoop::ContainerId& id) {
  return {FromWire(id.app_attempt_id()), id.id()};
}

NodeId FromWire(const hadoop::NodeId& id) { return {id.host(), id.port()}; }

void Fill(const ApplicationId& id, hadoop::ApplicationId& wire) {
  wire.set_cluster_timestamp(id.cluster_timestamp_ms);
  wire.set_id(id.number);
}

void Fill(const AttemptId& id, hadoop::ApplicationAttemptId& wire) {
  Fill(id.application, *wire.mutable_application_id());
  wire.set_attempt_id(id.number);
}

void Fill(const ContainerId& id, hadoop::ContainerId& wire) {
  Fill(id.attempt, *wire.mutable_app_attempt_id());
  wire.set_id(id.number);
}

void Fill(const NodeId& id, hadoop::NodeId& wire) {
  wire.set_host(id.host);
  wire.set_port(id.port);
}

hadoop::ApplicationId ToWire(const ApplicationId& id) { return Filled<hadoop::ApplicationId>(id); }
hadoop::ApplicationAttemptId ToWire(const AttemptId& id) {
  return Filled<hadoop::ApplicationAttemptId>(id);
}
hadoop::ContainerId ToWire(const ContainerId& id) { return Filled<hadoop::ContainerId>(id); }
hadoop::NodeId ToWire(const NodeId& id) { return Filled<hadoop::NodeId>(id); }

Result<Resources> FromWire(const hadoop::Resource& resource, const ResourceTypes& types) {
  Resources amounts;
  const auto set = [&](int type, int64_t amount, std::string_view unit) -> Status {
    const Result<int64_t> converted = types.Convert(type, amount, unit);
    if (converted.ok()) amounts[type] = *converted;
    if (converted.ok()) return {};
    return {Code::kInvalidResourceRequest,
            converted.status().In("Invalid resource request").message()};
  };
  RETURN_IF_ERROR(set(0, resource.memory(), ""));
  RETURN_IF_ERROR(set(1, resource.virtual_cores(), ""));
  for (const hadoop::ResourceInformation& entry : resource.resource_value_map()) {
    const std::optional<int> type = types.Find(entry.key());
    if (type >= 2) RETURN_IF_ERROR(set(*type, entry.value(), entry.units()));
    if (!type && entry.value() != 0) {
      return Error(Code::kInvalidResourceRequest,
                   "The resource type '{}' is not in the ResourceManager's yarn.resource-types",
                   Truncate(entry.key(), 200));
    }
  }
  return amounts;
}

void Fill(const Resources& amounts, const ResourceTypes& types, hadoop::Resource& wire) {
  wire.set_memory(amounts.memory_mb());
  wire.set_virtual_cores(static_cast<int32_t>(std::min<int64_t>(amounts.vcores(), INT32_MAX)));
  for (int type = 2; type < types.size(); ++type) {
    hadoop::ResourceInformation& entry = *wire.add_resource_value_map();
    entry.set_key(types[type].name);
    entry.set_value(amounts[type]);
    entry.set_units(types[type].unit);
    entry.set_type(hadoop::COUNTABLE);
  }
}

hadoop::Resource ToWire(const Resources& amounts, const ResourceTypes& types) {
  return Filled<hadoop::Resource>(amounts, types);
}

hadoop::Priority PriorityToWire(int priority) {
  hadoop::Priority wire;
  wire.set_priority(priority);
  return wire;
}

void Fill(const ContainerId& id, const ContainerExit& exit, hadoop::ContainerStatus& wire) {
  Fill(id, *wire.mutable_container_id());
  wire.set_state(hadoop::C_COMPLETE);
  wire.set_exit_status(exit.status);
  wire.set_diagnostics(exit.diagnostics);
}

hadoop::ContainerStatus ToWire(const ContainerId& id, const ContainerExit& exit) {
  return Filled<hadoop::ContainerStatus>(id, exit);
}

std::string LogsUrl(const std::string& node_web, const ContainerId& id, const std::string& user) {
  return fmt::format("http://{}/node/containerlogs/{}/{}", node_web, id, user);
}

std::string ToJson(const google::protobuf::Message& message, bool is_indented) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = is_indented;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string json;
  std::ignore = google::protobuf::util::MessageToJsonString(message, &json, options);
  return json;
}

std::string ValidUtf8(const std::string& text) {
  std::string buffer(text.size(), '\0');
  return {google::protobuf::internal::UTF8CoerceToStructurallyValid(text, buffer.data(), '?'),
          text.size()};
}

}  // namespace heddle::rpc
