#include "resourcemanager/ha/election.h"

#include <unistd.h>

#include <array>
#include <climits>

#include <glog/logging.h>

namespace heddle::resourcemanager {
namespace {

constexpr Duration kLookInterval{200};
constexpr Duration kLeaseCheckInterval{100};
constexpr Duration kTurn{400};  // That a member has to take over, before the next one tries.
constexpr Duration kLongestTransition{5000};
constexpr Duration kRetryWhenUnfit{1000};

// Only one process at a time can have it, since that process holds the port on that machine.
std::string NameOf(const Member& member) {
  return fmt::format("{} ({} on {})", member.id, member.client.address, rpc::HostName());
}

bool WillPass(const Status& fault) {
  return fault.code() == Code::kUnavailable || fault.code() == Code::kAborted ||
         fault.code() == Code::kStandby;
}

// Logs it if it is news.
void Note(Status& latest, const Status& now) {
  LOG_IF(WARNING, !now.ok() && now.message() != latest.message())
      << "It cannot take over: " << now.message();
  latest = now;
}

}  // namespace

Election::Election(const ZooSettings& settings, const Members& members, size_t self,
                   Candidate& candidate)
    : members_(members),
      self_(self),
      candidate_(candidate),
      name_(NameOf(members.all[self])),
      lease_(std::make_shared<ZooLease>(
          settings, [this] { rpc::EventLoop::Main().Post([this] { Look(); }); })),
      watch_([this] {
        NoteDoubt();
        Look();
      }) {
  rpc::EventLoop::Main().Post([this] { NoteDoubt(); });
  Look();
}

void Election::Look() {
  if (has_ended_) return;
  must_look_again_ = std::exchange(is_looking_, true);
  if (must_look_again_) return;
  if (has_won_) return Renew();
  worker_.Post([this] {
    Result<ZooLease::Term> seen = lease_->Observe();
    if (seen.ok()) {
      if (std::exchange(store_election_, seen->election) != seen->election) {
        store_ = std::make_unique<ZooStore>(lease_);
      }
      if (Status status = store_->CatchUp(); !status.ok()) seen = std::move(status);
    }
    rpc::EventLoop::Main().Post([this, seen = std::move(seen)] {
      Consider(seen);
      is_looking_ = false;
      next_look_.After(must_look_again_ || has_won_ ? Duration() : kLookInterval,
                       [this] { Look(); });
    });
  });
}

void Election::Consider(const Result<ZooLease::Term>& seen) {
  if (!seen.ok() && !WillPass(seen.status())) return End(seen.status());
  Status outcome = seen.status();
  if (has_heard() || !is_in_transition()) Note(trouble_, outcome);  // It takes a moment to connect.
  if (seen.ok()) {
    Follow(*seen);
    const Time now = rpc::Now();
    const bool is_due = members_.fails_over && IsVacant() && now >= next_try_ &&
                        now >= in_doubt_since_.value_or(now) + Deference();
    if (is_due || !orders_.empty()) outcome = TakeOver(*seen);
  }
  for (Done& done : std::exchange(orders_, {})) done(outcome);
  candidate_.OnNews();
}

void Election::Follow(const ZooLease::Term& term) {
  const bool is_new = !term_ || term_->number != term.number || term_->election != term.election;
  term_ = term;
  if (is_new) {
    in_doubt_since_.reset();
    unfitness_ = {};
    last_leader_.reset();
    for (size_t i = 0; term.holder && i < members_.all.size(); ++i) {
      if (term.holder->starts_with(members_.all[i].id + " (")) last_leader_ = i;
    }
    const bool is_other = last_leader_ && last_leader_ != self_;
    watch_.Watch(is_other ? std::optional(members_.all[*last_leader_].grpc.address) : std::nullopt);
    LOG_IF(INFO, !IsVacant()) << "It stands by for " << term.holder.value_or("");
  }
  if (IsVacant() || watch_.verdict() != LeaderWatch::Verdict::kPresumedAlive) NoteDoubt();
}

void Election::NoteDoubt() {
  if (has_heard() && !IsVacant() && watch_.verdict() == LeaderWatch::Verdict::kPresumedAlive) {
    in_doubt_since_.reset();
  } else if (!in_doubt_since_) {
    in_doubt_since_ = rpc::Now();
    deadline_.After(kLongestTransition + Duration(1), [this] { candidate_.OnNews(); });
  }
  candidate_.OnNews();
}

bool Election::IsVacant() const {
  return term_ && (term_->holder.value_or(name_) == name_ ||
                   watch_.verdict() == LeaderWatch::Verdict::kDead);
}

// A stock client moves from the dead leader to the next member at once, but sleeps before it tries
// a third. So that next one goes first, and the one that led goes last.
Duration Election::Deference() const {
  const size_t count = members_.all.size();
  return last_leader_ ? kTurn * static_cast<int64_t>((self_ + count - *last_leader_ - 1) % count)
                      : Duration();
}

Status Election::TakeOver(const ZooLease::Term& seen) {
  Note(unfitness_, candidate_.Prepare());
  if (!unfitness_.ok()) {
    next_try_ = rpc::Now() + kRetryWhenUnfit;
    return unfitness_;
  }
  if (Status claim = lease_->Claim(seen, name_); !claim.ok()) {
    candidate_.Retreat();
    if (!WillPass(claim)) End(claim);
    return claim;
  }
  has_won_ = true;
  watch_.Watch(std::nullopt);
  LOG(INFO) << "It takes over from " << seen.holder.value_or("nobody") << ", in term "
            << seen.number + 1;
  term_ = {seen.election, seen.number + 1, name_};
  Status status = candidate_.Lead(std::move(store_), *term_);
  if (!status.ok()) End(WillPass(status) ? Status(Code::kStandby, status.message()) : status);
  WatchLease();
  return status;
}

void Election::Renew() {
  worker_.Post([this] {
    std::ignore = lease_->Observe();  // So that another's claim is an event.
    const bool is_renewed = lease_->Commit({}).ok();
    rpc::EventLoop::Main().Post([this, is_renewed] {
      is_looking_ = false;
      const Duration interval = is_renewed ? lease_->session().timeout() / 10 : kLeaseCheckInterval;
      if (IsLeader())
        next_look_.After(must_look_again_ ? Duration() : interval, [this] { Look(); });
    });
  });
}

// A renewal may hang for longer than the lease lasts.
void Election::WatchLease() {
  if (IsLeader()) deadline_.After(kLeaseCheckInterval, [this] { WatchLease(); });
}

bool Election::IsLeader() {
  if (!has_won_ || has_ended_) return false;
  if (const Status lease = lease_->Check(); !lease.ok()) End(lease);
  return !has_ended_;
}

void Election::Seize(Done done) {
  if (has_won_) return done(lease_->Check());
  orders_.push_back(std::move(done));
  Look();
}

void Election::Resign(const std::string& why) {
  if (has_won_) End({Code::kStandby, why});
}

void Election::End(const Status& why) {
  if (std::exchange(has_ended_, true)) return;
  lease_->GiveUp(why);
  candidate_.OnEnd(why);
}

const Member* Election::leader() const {
  return !has_won_ && last_leader_ && last_leader_ != self_ && !IsVacant()
             ? &members_.all[*last_leader_]
             : nullptr;
}

bool Election::is_in_transition() const {
  return !has_won_ && members_.fails_over && unfitness_.ok() && in_doubt_since_ &&
         rpc::Now() < *in_doubt_since_ + kLongestTransition;
}

}  // namespace heddle::resourcemanager
