#include "resourcemanager/core.h"

namespace heddle::resourcemanager {

Core::Core(cluster::Settings settings, Groups groups, OnEffect on_effect)
    : groups_(std::move(groups)),
      on_effect_(std::move(on_effect)),
      cluster_(std::move(settings), rpc::Now()),
      thread_([this] { loop_.Run(); }) {}

Core::~Core() { loop_.Stop(); }

void Core::Tell(absl::AnyInvocable<void(cluster::Cluster&)> command) {
  loop_.Post([this, command = std::move(command)]() mutable {
    Advance();
    command(cluster_);
    Settle(nullptr);
  });
}

void Core::Advance() {
  const Time now = rpc::Now();
  cluster_.Advance(now, rpc::WallClock() - now);
}

void Core::Settle(rpc::Task reply) {
  std::vector<cluster::Effect> effects = cluster_.Settle();
  if (reply || !effects.empty()) {
    rpc::EventLoop::Main().Post(
        [this, reply = std::move(reply), effects = std::move(effects)]() mutable {
          if (reply) reply();
          for (const cluster::Effect& effect : effects) on_effect_(effect);
        });
  }
  // Most commands put a deadline off. The timer is then left to fire early, which does no harm.
  if (cluster_.next_deadline() >= timer_deadline_) return;
  timer_deadline_ = cluster_.next_deadline();
  timer_.After(timer_deadline_ - rpc::Now(), [this] {
    timer_deadline_ = kNever;
    Advance();
    Settle(nullptr);
  });
}

void Core::ListApplications(cluster::User viewer, cluster::ApplicationFilter filter,
                            absl::AnyInvocable<bool(const cluster::ApplicationReport&)> visit,
                            rpc::Task done, const ApplicationId& first) {
  auto read_page = [viewer, filter, first](cluster::Cluster& cluster) {
    return cluster.reports(viewer).OfApplications(filter, first);
  };
  Run(std::move(read_page),
      [this, viewer = std::move(viewer), filter = std::move(filter), visit = std::move(visit),
       done = std::move(done)](const cluster::ApplicationPage& page) mutable {
        for (const cluster::ApplicationReport& report : page.reports) {
          if (!visit(report)) return done();
        }
        if (!page.next) return done();
        ListApplications(std::move(viewer), std::move(filter), std::move(visit), std::move(done),
                         *page.next);
      });
}

}  // namespace heddle::resourcemanager
