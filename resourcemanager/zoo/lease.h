#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "resourcemanager/zoo/session.h"

namespace heddle::resourcemanager {

// The right to lead, and to write. Two nodes stand for it. `fence` gets a new version with each
// claim, and every write checks that version. `leader` names the holder, and goes with its session.
//
// It can be won only once. After that any thread may call it, and before that one at a time.
class ZooLease {
 public:
  struct Term {
    int64_t election = 0;  // It differs if ZooKeeper has lost the nodes.
    int32_t number = 0;
    std::optional<std::string> holder;
  };

  ZooLease(ZooSettings settings, std::function<void()> on_event)
      : session_(std::move(settings), std::move(on_event)) {}

  // Connects if need be, and makes the nodes that are missing. A change of holder is then an event.
  Result<Term> Observe();

  // Begins the next term, whoever holds this one. Fails with kAborted if `seen` is out of date.
  Status Claim(const Term& seen, const std::string& holder);

  // Fails unless the term is still this one's. A success extends the lease, even with no `ops`.
  Status Commit(std::vector<ZooSession::Op> ops);

  // Ok for as long as no session can have expired, and no later claim has been seen. Otherwise it
  // says why, and is never ok again.
  Status Check();
  void GiveUp(const Status& why);

  const ZooSession& session() const { return session_; }

 private:
  using Instant = std::chrono::nanoseconds;

  void Extend(Instant asked);

  ZooSession session_;
  std::optional<int32_t> won_;  // The term's number.

  std::mutex mutex_;
  Instant expiry_{};  // Guarded by mutex_.
  Status loss_;       // Likewise.
};

}  // namespace heddle::resourcemanager
