#pragma once

#include <string>

#include "common/config.h"
#include "resourcemanager/access/gate.h"
#include "resourcemanager/web/gateway.h"
#include "resourcemanager/web/proxy.h"
#include "resourcemanager/web/rest_api.h"

namespace heddle::resourcemanager::web {

// What only an active ResourceManager serves.
struct Sites {
  RestApi rest_api;
  Gateway gateway;
  Proxy proxy;
};

// What every request passes through, once it is known to be for this ResourceManager.
struct Front {
  void Answer(const rpc::HttpRequest& request, const rpc::Origin& origin,
              rpc::HttpReply reply) const;
  void Route(Call call) const;

  Gate& gate;
  const Config& config;
  const std::string& host;
  Port port = Port::kWeb;
  Sites* sites = nullptr;
};

}  // namespace heddle::resourcemanager::web
