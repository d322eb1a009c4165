#pragma once

#include <functional>
#include <memory>

#include "nodemanager/settings.h"
#include "proto/heddle/node.pb.h"
#include "rpc/grpc/stream.h"
#include "rpc/net/event_loop.h"
#include "rpc/net/worker_pool.h"
#include "rpc/security/cluster_credential.h"

namespace heddle::nodemanager {

// The node's end of its stream to the active ResourceManager. It keeps dialling until it gets
// through, and does so again after each break. Containers run on meanwhile.
class ManagerLink {
 public:
  struct Handlers {
    std::function<node::Hello()> describe_node;
    // Gets a Welcome first on each connection, and only from an account that may command the node.
    std::function<void(const node::ManagerMessage&)> on_message;
    // One side has refused the other, so dialling again would not help.
    std::function<void(const Status&)> on_refusal;
  };

  // With a credential it speaks TLS. Without one it obeys only a daemon on this machine.
  ManagerLink(const Settings& settings, std::optional<rpc::ClusterCredential> credential,
              Handlers handlers)
      : settings_(settings), credential_(std::move(credential)), handlers_(std::move(handlers)) {}

  void Connect() { Dial(); }
  bool is_joined() const { return stream_ != nullptr && is_welcomed_; }

  // It is dropped if there is no connection: the next Hello makes up for that.
  void Send(const node::NodeMessage& message);

  // Says Goodbye, and dials no more. `done` runs once that has been heard, or after a short while.
  void Leave(rpc::Task done);

 private:
  void Dial();
  void OnDialled(Result<rpc::Dialled> dialled);
  void Open(rpc::Dialled dialled);
  Status Receive(std::string_view bytes);
  Status CheckWelcome(const node::ManagerMessage& message);
  void OnBreak(const Status& status);
  void Pace(Duration interval);
  void Beat(Duration delay, Duration interval);

  const Settings& settings_;
  const std::optional<rpc::ClusterCredential> credential_;
  Handlers handlers_;
  std::shared_ptr<rpc::GrpcStream> stream_;
  bool is_welcomed_ = false;
  UniqueFd unverified_socket_;  // Without TLS, it is held from dialling until the Welcome.
  Status verdict_;              // On the other end.
  rpc::Timer timer_;            // For the next heartbeat or the next try.
  size_t manager_ = 0;          // Which of them the stream goes to.
  node::Term term_;             // The latest that it has seen.
  int unanswered_beats_ = 0;
  std::optional<Time> failing_since_;
  Time next_warning_;
  rpc::Task on_left_;
  bool leaving_ = false;
  bool is_dialling_ = false;
  rpc::WorkerPool dialler_{1};
};

}  // namespace heddle::nodemanager
