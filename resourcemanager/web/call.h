#pragma once

#include <string>
#include <vector>

#include "rpc/http/server.h"
#include "rpc/security/audit.h"

namespace heddle::resourcemanager::web {

// A request from a caller who has been let in.
struct Call {
  // Call it once. It also writes to the audit log.
  void Finish(Result<rpc::HttpResponse> response) {
    if (is_change && response.ok()) entry.Write({});
    entry.WriteIfRefused(response.status());
    reply(response.ok() ? std::move(*response) : rpc::HttpResponse::Of(response.status()));
  }

  rpc::HttpRequest request;
  rpc::AuditEntry entry;  // It has the caller.
  rpc::HttpReply reply;
  bool is_change = false;
  std::vector<std::string> names;  // The variable parts of its path.
};

}  // namespace heddle::resourcemanager::web
