#include "load/nodes.h"

#include <glog/logging.h>

#include "proto/heddle/node.pb.h"
#include "rpc/convert.h"
#include "rpc/grpc/methods.h"
#include "rpc/net/socket.h"

namespace heddle::load {
namespace {

constexpr int kJoiningAtOnce = 200;

}  // namespace

UniqueFd Dial(const Address& address) {
  Result<rpc::Dialled> dialled = rpc::Connect({&address, 1}, std::chrono::minutes(1));
  CHECK(dialled.ok()) << dialled.status().message();
  return std::move(dialled->socket);
}

Nodes::Nodes(Address manager, int count, const Resources& size, rpc::Task on_joined)
    : manager_(std::move(manager)), count_(count), size_(size), on_joined_(std::move(on_joined)) {
  for (int i = 0; i < kJoiningAtOnce; ++i) JoinNext();
}

void Nodes::JoinNext() {
  if (std::ssize(nodes_) == count_) return;
  if (nodes_.size() % kPerConnection == 0) connections_.emplace_back(Dial(manager_), rpc::Claim());
  const NodeId id{fmt::format("node{:05}.invalid", nodes_.size()), 8041};
  node::NodeMessage message;
  node::Hello& hello = *message.mutable_hello();
  *hello.mutable_id() = rpc::ToWire(id);
  hello.set_http_address(Address{id.host, 8042}.ToString());
  *hello.mutable_capacity() = rpc::ToWire(size_, ResourceTypes());
  Node& node = nodes_.emplace_back();
  node.stream = connections_.back().Open(rpc::methods::kJoin);
  node.stream->Listen(
      [this, &node](std::string_view bytes) { Receive(node, bytes); },
      [](const Status& why) { LOG(FATAL) << "A node is cut off: " << why.message(); });
  node.stream->Write(message);
}

void Nodes::Receive(Node& node, std::string_view bytes) {
  const auto message = *rpc::ParseMessage<node::ManagerMessage>(bytes);
  const Duration interval(message.has_welcome() ? message.welcome().heartbeat_interval_ms()
                                                : message.heartbeat_interval_ms());
  if (interval > Duration()) Beat(node, Duration(random_() % interval.count()), interval);
  if (!message.has_welcome()) return;
  JoinNext();
  if (++joined_ == count_) on_joined_();
}

void Nodes::Beat(Node& node, Duration delay, Duration interval) {
  node.timer.After(delay, [this, &node, interval] {
    ++heartbeats_;
    node.stream->Write(node::NodeMessage());
    Beat(node, interval, interval);
  });
}

}  // namespace heddle::load
