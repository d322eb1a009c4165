#include "cli/run/session.h"

namespace heddle::cli {
namespace {

constexpr std::chrono::seconds kLeaderCheckInterval{5};
constexpr Duration kRetryInterval{100};

}  // namespace

Session::Session(Client client, Handlers handlers)
    : client_(std::move(client)), handlers_(std::move(handlers)) {}

void Session::Later(rpc::Task task) {
  later_.push_back(std::move(task));
  if (later_.size() > 1) return;
  later_timer_.After(kRetryInterval, [this] {
    for (rpc::Task& each : std::exchange(later_, {})) each();
  });
}

void Session::CheckLeader() {
  link_timer_.After(kLeaderCheckInterval,
                    [this] { client_.HasLeaderChanged() ? Lose() : CheckLeader(); });
}

void Session::Lose() {
  ++losses_;
  is_lost_ = true;
  later_.clear();
  handlers_.on_lost();
  link_timer_.After(kRetryInterval, [this] { Search(rpc::Now() + kManagerWait); });
}

void Session::Search(Time deadline) {
  const Status status = client_.Reconnect();
  is_lost_ = !status.ok();
  if (status.ok() || rpc::Now() > deadline) return handlers_.on_found(status);
  link_timer_.After(kRetryInterval, [this, deadline] { Search(deadline); });
}

}  // namespace heddle::cli
