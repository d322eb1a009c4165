#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "common/config.h"
#include "rpc/grpc/client.h"
#include "rpc/net/socket.h"

namespace heddle::cli {

// A command's connection to the ResourceManager.
class Client : public rpc::GrpcClient {
 public:
  static constexpr std::chrono::seconds kTimeout{60};

  // Under HA it finds the active one, and waits through a failover. As Hadoop's clients do, it
  // calls as $HADOOP_USER_NAME and for $HADOOP_PROXY_USER, if those are set.
  static Result<Client> Connect(const Config& config);

  // Later calls go to whichever is active now. It tries once.
  Status Reconnect();

  // Whether another has taken over, which a silent connection does not show.
  bool HasLeaderChanged() const;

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

  const Config& config() const { return *config_; }
  // The name that it calls under.
  static std::string User();
  // Runs the main loop for that long.
  static void Pause(Duration time);

 private:
  Client(std::shared_ptr<const Config> config, std::vector<Address> managers, rpc::Dialled dialled,
         rpc::Claim claim);
  static Client Over(std::shared_ptr<const Config> config, std::vector<Address> managers,
                     rpc::Dialled dialled);

  std::shared_ptr<const Config> config_;
  std::vector<Address> managers_;
  size_t index_;
};

}  // namespace heddle::cli
