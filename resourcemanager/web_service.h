#pragma once

#include <string>

#include "resourcemanager/core.h"
#include "rpc/http/server.h"

namespace heddle::resourcemanager {

// The part of Hadoop's REST API by which `yarn logs` finds AMs and nodes.
class WebService {
 public:
  WebService(Core& core, std::string host) : core_(core), host_(std::move(host)) {}

  void Answer(const rpc::HttpRequest& request, const rpc::Origin& origin, rpc::HttpReply reply);

 private:
  Core& core_;
  std::string host_;
};

}  // namespace heddle::resourcemanager
