#pragma once

#include "resourcemanager/web/call.h"
#include "rpc/grpc/server.h"
#include "rpc/net/worker_pool.h"

namespace heddle::resourcemanager::web {

// The gRPC API's unary calls, as POSTs of JSON. The web UI has no other source, so it shows what
// the CLI would.
class Gateway {
 public:
  explicit Gateway(const rpc::GrpcServer& server) : server_(server) {}

  static bool Serves(std::string_view path) { return path.starts_with("/heddle.v1."); }
  void Answer(Call call);

 private:
  const rpc::GrpcServer& server_;
  rpc::WorkerPool renderer_{1};
};

}  // namespace heddle::resourcemanager::web
