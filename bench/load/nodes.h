#pragma once

#include <deque>
#include <random>
#include <vector>

#include "common/address.h"
#include "common/resources.h"
#include "rpc/grpc/client.h"
#include "rpc/net/event_loop.h"

namespace heddle::load {

// It ends the process if it cannot.
UniqueFd Dial(const Address& address);

// NodeManagers that join and send heartbeats as they are told to, and run nothing. Each has its own
// stream, but they share connections, as descriptors would run short.
class Nodes {
 public:
  static constexpr int kPerConnection = 10;

  // `on_joined` runs once all have been welcomed.
  Nodes(Address manager, int count, const Resources& size, rpc::Task on_joined);

  int64_t heartbeats() const { return heartbeats_; }

 private:
  struct Node {
    std::shared_ptr<rpc::GrpcStream> stream;
    rpc::Timer timer;
  };

  void JoinNext();
  void Receive(Node& node, std::string_view bytes);
  void Beat(Node& node, Duration delay, Duration interval);

  const Address manager_;
  const int count_;
  const Resources size_;
  rpc::Task on_joined_;
  std::vector<rpc::GrpcClient> connections_;
  std::deque<Node> nodes_;
  int joined_ = 0;
  int64_t heartbeats_ = 0;
  std::mt19937 random_;
};

}  // namespace heddle::load
