// The audit log: a line of JSON for each refusal and each change. It never holds a request's
// contents, only its ids. Any thread may write to it.

#pragma once

#include <string>
#include <string_view>

#include "common/files.h"
#include "rpc/convert.h"
#include "rpc/reply.h"
#include "rpc/security/caller.h"

namespace heddle::rpc {

// Until this is called, or if `file` is empty, lines go to the daemon's own log.
Status OpenAuditLog(const fs::path& file);

struct AuditEntry {
  // Refusals past a hundred a second are only counted.
  void Write(const Status& outcome) const;
  void WriteIfRefused(const Status& outcome) const;

  std::string_view via;  // "ipc", "grpc", "http", "shuffle", or "node" for a node's own decision.
  std::string call;
  Caller caller;
  std::string subject;
};

// The same reply, which also logs a refusal, or with `is_change` a success.
Reply Audited(AuditEntry entry, bool is_change, Reply reply);

// What a request is about.
template <typename T>
std::string SubjectOf(const T& message) {
  if constexpr (std::is_same_v<T, std::string>) {
    return message;
  } else if constexpr (requires { FromWire(message).ToString(); }) {
    return FromWire(message).ToString();
  } else if constexpr (requires { message.application_submission_context(); }) {
    return SubjectOf(message.application_submission_context());
  } else if constexpr (requires { message.application_id(); }) {
    return SubjectOf(message.application_id());
  } else if constexpr (requires { message.application_attempt_id(); }) {
    return SubjectOf(message.application_attempt_id());
  } else if constexpr (requires { message.container_id(); }) {
    return SubjectOf(message.container_id());
  } else if constexpr (
      requires { message.nodes(0); } || requires { message.queue(), message.reason(); } ||
      requires { message.node_labels(0); } || requires { message.node_to_labels(0); } ||
      requires { message.node_resource_map(0); }) {
    return message.ShortDebugString();
  } else {
    return "";
  }
}

}  // namespace heddle::rpc
