#pragma once

#include <deque>
#include <functional>
#include <string>

#include "common/ids.h"
#include "rpc/net/connection.h"
#include "rpc/reply.h"

namespace heddle::load {

// An ApplicationMaster on a connection of its own, in Hadoop's protocol. Any failure ends the
// process. It makes one call at a time.
class Master : public rpc::Connection {
 public:
  using OnGranted = std::function<void(int count)>;

  explicit Master(UniqueFd socket) : Connection(std::move(socket), rpc::EventLoop::Main()) {}

  // `token` is as the gRPC API gives it.
  void Register(const std::string& token, rpc::Task done);

  // Gives back its `released` oldest containers, and asks for what it then lacks of `wanted`.
  void Allocate(int released, int wanted, OnGranted done);

  int held() const { return static_cast<int>(held_.size()); }

 private:
  using OnAnswer = absl::AnyInvocable<void(std::string_view)>;

  void Send(std::string frames, OnAnswer on_answer);
  std::string Call(const char* method, const rpc::Message& request);
  void OnData(std::string_view bytes) override;

  std::string input_;
  OnAnswer on_answer_;
  int32_t calls_ = 0;
  int32_t response_id_ = 0;
  std::deque<ContainerId> held_;
};

}  // namespace heddle::load
