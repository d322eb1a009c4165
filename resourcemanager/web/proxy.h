#pragma once

#include <map>
#include <memory>
#include <string>

#include "resourcemanager/core.h"
#include "resourcemanager/web/call.h"

namespace heddle::resourcemanager::web {

enum class Port { kWeb, kProxy };

// Serves /proxy/APP/ from the address that the application has registered.
//
// Those pages are users' code. A browser gets them only from the proxy's own port, where they are
// of another origin than the cluster's, so they cannot act as their viewer. The web port gives the
// same bytes to scripts, marked so that no browser would run them.
class Proxy {
 public:
  // Each exchange has a thread, and holds a whole answer.
  static constexpr int kMaxExchanges = 128;
  static constexpr int kMaxExchangesPerOwner = 32;

  Proxy(Core& core, Address web, int own_port)
      : core_(core), web_(std::move(web)), own_port_(own_port) {}

  void Answer(Call call, Port port);

 private:
  struct Exchange;
  using ExchangePtr = std::shared_ptr<Exchange>;

  void Begin(const ExchangePtr& exchange, const cluster::ApplicationReport& report);
  void Forward(const ExchangePtr& exchange);
  void End(Exchange& exchange, Result<rpc::HttpResponse> response);

  Core& core_;
  const Address web_;
  const int own_port_;
  int exchanges_ = 0;
  std::map<std::string, int> exchanges_by_owner_;
};

}  // namespace heddle::resourcemanager::web
