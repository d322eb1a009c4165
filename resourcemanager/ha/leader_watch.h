#pragma once

#include <functional>
#include <optional>

#include "rpc/net/socket.h"
#include "rpc/net/worker_pool.h"

namespace heddle::resourcemanager {

// Holds a connection to the port that only a leader listens on, to learn at once of its death.
// Silence proves nothing, and nor does a port that has never let it in.
class LeaderWatch {
 public:
  enum class Verdict {
    kPresumedAlive,
    kInDoubt,  // The connection has closed.
    kDead,     // And its host now says that nothing listens.
  };

  explicit LeaderWatch(std::function<void()> on_change) : on_change_(std::move(on_change)) {}

  // Starts afresh, with another leader or with none.
  void Watch(std::optional<Address> leader);

  Verdict verdict() const { return verdict_; }

 private:
  void Dial();
  void OnDialled(Result<rpc::Dialled> dialled);
  void Listen(rpc::WatchedFd& socket);
  void Conclude(Verdict verdict);

  std::function<void()> on_change_;
  Address leader_;
  int64_t generation_ = 0;
  Verdict verdict_ = Verdict::kPresumedAlive;
  std::optional<rpc::WatchedFd> socket_;
  rpc::Timer retry_;
  rpc::WorkerPool dialler_{1};
};

}  // namespace heddle::resourcemanager
