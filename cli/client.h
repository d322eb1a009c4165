#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "common/config.h"
#include "rpc/grpc/client.h"
#include "rpc/net/event_loop.h"

namespace heddle::cli {

// A command's connection to the ResourceManager.
class Client : public rpc::GrpcClient {
 public:
  static constexpr std::chrono::seconds kTimeout{60};

  static Result<Client> Connect(const Config& config);

  // Makes a unary call and waits for it, by running the main loop.
  template <typename Request, typename Response>
  Result<Response> Await(rpc::GrpcMethod<Request, Response> method, const Request& request) const {
    rpc::EventLoop& loop = rpc::EventLoop::Main();
    const auto outcome = std::make_shared<Result<Response>>(
        Error(Code::kUnavailable, "The ResourceManager did not answer in {} s", kTimeout.count()));
    Call(method, request, [outcome, &loop](Result<Response> result) {
      *outcome = std::move(result);
      loop.Stop();
    });
    rpc::Timer timeout;
    timeout.After(kTimeout, [&loop] { loop.Stop(); });
    loop.Run();
    return std::move(*outcome);
  }

 private:
  using GrpcClient::GrpcClient;
};

}  // namespace heddle::cli
