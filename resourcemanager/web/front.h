#pragma once

#include <string>

#include "common/config.h"
#include "resourcemanager/access/gate.h"
#include "resourcemanager/web/rest_api.h"

namespace heddle::resourcemanager::web {

// What every request passes through, once it is known to be for this ResourceManager.
struct Front {
  void Answer(const rpc::HttpRequest& request, const rpc::Origin& origin,
              rpc::HttpReply reply) const;

  Gate& gate;
  const Config& config;
  const std::string& host;
  RestApi* api = nullptr;  // Null unless it is active.
};

}  // namespace heddle::resourcemanager::web
