#include "resourcemanager/zoo/lease.h"

#include <ctime>

namespace heddle::resourcemanager {
namespace {

using Op = ZooSession::Op;

constexpr const char* kFence = "fence";
constexpr const char* kLeader = "leader";

// Unlike the steady clock, this one runs on while the machine is suspended.
std::chrono::nanoseconds SinceBoot() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

}  // namespace

Result<ZooLease::Term> ZooLease::Observe() {
  if (!won_) RETURN_IF_ERROR(session_.Connect());
  // The fence is read on both sides, so that the holder is that of its version.
  ASSIGN_OR_RETURN(const auto nodes, session_.Get({{kFence, kLeader, kFence}}, /*watch=*/true));
  const std::optional<ZooSession::Node>& fence = nodes[0];
  const std::optional<ZooSession::Node>& leader = nodes[1];
  const std::optional<ZooSession::Node>& again = nodes[2];
  if (!fence || !again) {
    RETURN_IF_ERROR(session_.MakeFolders({{"records", "changes", kFence}}));
    return Observe();
  }
  if (fence->version != again->version) return Observe();
  return Term{fence->created_ms, fence->version,
              leader ? std::optional(leader->data) : std::nullopt};
}

Status ZooLease::Claim(const Term& seen, const std::string& holder) {
  std::vector<Op> ops = {{Op::kSet, kFence, "", seen.number}};
  if (seen.holder) ops.push_back({Op::kDelete, kLeader});
  ops.push_back({Op::kCreateEphemeral, kLeader, holder});
  const Instant asked = SinceBoot();
  RETURN_IF_ERROR(session_.Commit(ops));
  won_ = seen.number + 1;
  Extend(asked);
  return {};
}

Status ZooLease::Commit(std::vector<Op> ops) {
  RETURN_IF_ERROR(Check());
  // Unlike a read, a check goes through the quorum.
  ops.insert(ops.begin(), {Op::kCheck, kFence, "", won_.value_or(0)});
  const Instant asked = SinceBoot();
  Status status = session_.Commit(ops);
  if (status.ok()) Extend(asked);
  if (status.code() == Code::kAborted) GiveUp(status.In("Its term is over"));
  return status;
}

// The session outlasts the asking by its timeout. A tenth is left for clocks that differ in speed.
void ZooLease::Extend(Instant asked) {
  const std::scoped_lock lock(mutex_);
  expiry_ = std::max(expiry_, asked + session_.timeout() * 9 / 10);
}

Status ZooLease::Check() {
  const std::scoped_lock lock(mutex_);
  if (loss_.ok() && SinceBoot() >= expiry_) {
    loss_ = Error(Code::kStandby,
                  "Its lease has run out: it was paused, or {} is out of reach or has no quorum",
                  session_.settings());
  }
  return loss_;
}

void ZooLease::GiveUp(const Status& why) {
  const std::scoped_lock lock(mutex_);
  if (loss_.ok()) loss_ = {Code::kStandby, why.message()};
}

}  // namespace heddle::resourcemanager
