#include "resourcemanager/store/journal.h"

namespace heddle::resourcemanager {
namespace {

constexpr std::chrono::seconds kRetryInterval{1};

}  // namespace

void Journal::Commit(rpc::Writes writes, Done done) {
  const bool has_writes = store_ != nullptr && !writes.empty();
  if (!has_writes && waiters_.empty()) return done({});
  while (!writes.empty()) {
    auto write = writes.extract(writes.begin());
    gathered_[std::move(write.key())] = std::move(write.mapped());
  }
  if (!fault_.ok()) return done(fault_);
  waiters_.push_back({groups_started_ + (gathered_.empty() ? 0 : 1), has_writes, std::move(done)});
  if (!is_busy_) StartWrite();
}

void Journal::StartWrite() {
  is_busy_ = true;
  ++groups_started_;
  thread_.Post([this, writes = std::exchange(gathered_, {})]() mutable {
    const Status status = store_->Write(writes);
    rpc::EventLoop::Main().Post([this, status, writes = std::move(writes)]() mutable {
      OnWritten(std::move(writes), status);
    });
  });
}

void Journal::OnWritten(rpc::Writes writes, const Status& status) {
  const int64_t written = groups_started_;
  const bool was_healthy = fault_.ok();
  if (!status.ok()) {
    fault_ = {Code::kUnavailable,
              status.In("The ResourceManager cannot store its state").message()};
    gathered_.merge(writes);  // What has gathered since is newer, and stays.
    retry_.After(kRetryInterval, [this] { StartWrite(); });
  } else if (!gathered_.empty()) {
    StartWrite();  // A fault lasts until nothing that was refused is left to write.
  } else {
    is_busy_ = false;
    fault_ = {};
  }
  if (fault_.ok() != was_healthy) on_health_(fault_);
  while (!waiters_.empty() && (!fault_.ok() || waiters_.front().group <= written)) {
    Waiter waiter = std::move(waiters_.front());
    waiters_.pop_front();
    waiter.done(waiter.has_writes ? fault_ : Status());
  }
  if (!fault_.ok()) return;
  for (rpc::Task& task : std::exchange(after_fault_, {})) task();
}

}  // namespace heddle::resourcemanager
