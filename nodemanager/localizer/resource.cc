#include "nodemanager/localizer/resource.h"

#include "common/text.h"

namespace heddle::nodemanager {

Result<Resource> Resource::Read(const hadoop::LocalResource& wire) {
  if (!wire.has_resource() || !wire.has_type() || !wire.has_visibility()) {
    return Status(Code::kInvalid, "it needs a URL, a type and a visibility");
  }
  Resource resource{.scheme = ToLower(wire.resource().scheme()),
                    .source = wire.resource().file(),
                    .type = wire.type(),
                    .visibility = wire.visibility()};
  if (resource.scheme != "file" && !resource.scheme.empty()) {
    resource.user_info = wire.resource().user_info();
    resource.host = wire.resource().host();
    if (wire.resource().port() > 0) resource.port = wire.resource().port();
  }
  while (resource.source.ends_with('/')) resource.source.pop_back();
  if (wire.has_timestamp()) resource.timestamp_ms = wire.timestamp();
  if (wire.has_pattern()) resource.pattern = wire.pattern();
  return resource;
}

std::string Resource::Authority() const {
  return (user_info.empty() ? "" : user_info + "@") + host +
         (port < 0 ? "" : fmt::format(":{}", port));
}

hadoop::LocalResource Resource::ToWire() const {
  hadoop::LocalResource wire;
  wire.mutable_resource()->set_scheme(scheme);
  wire.mutable_resource()->set_file(source);
  wire.mutable_resource()->set_user_info(user_info);
  wire.mutable_resource()->set_host(host);
  wire.mutable_resource()->set_port(port);
  wire.set_type(type);
  wire.set_visibility(visibility);
  if (timestamp_ms) wire.set_timestamp(*timestamp_ms);
  if (pattern) wire.set_pattern(*pattern);
  return wire;
}

}  // namespace heddle::nodemanager
