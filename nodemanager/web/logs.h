#pragma once

#include <string>

#include "nodemanager/container.h"
#include "rpc/http/server.h"

namespace heddle::nodemanager {

// A request for a container's logs, at one of Hadoop's paths.
struct LogQuery {
  static Result<LogQuery> Read(const rpc::HttpRequest& request);

  Result<rpc::HttpResponse> Answer(const NodeServices& node, bool is_live) const;

  ContainerId container;
  std::string name;   // Of a file. Empty for the list.
  int64_t start = 0;  // If negative, from the end.
  uint64_t max_bytes = UINT64_MAX;
};

}  // namespace heddle::nodemanager
