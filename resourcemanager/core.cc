#include "resourcemanager/core.h"

#include <glog/logging.h>

#include "resourcemanager/store/application_record.h"
#include "resourcemanager/store/format.h"

namespace heddle::resourcemanager {

Core::Core(cluster::Settings settings, Links links, Gate& gate, std::unique_ptr<rpc::Store> store,
           int64_t epoch, cluster::Changes stored, std::function<bool()> is_leader,
           OnEffect on_effect)
    : links_(std::move(links)),
      gate_(gate),
      is_leader_(std::move(is_leader)),
      on_effect_(std::move(on_effect)),
      has_store_(store != nullptr),
      max_record_bytes_(has_store_ ? store->max_record_bytes() : SIZE_MAX),
      journal_(std::move(store), std::bind_front(&Core::OnStoreHealth, this)),
      cluster_(std::move(settings), rpc::Now()),
      thread_([this] { loop_.Run(); }) {
  if (!has_store_) return;
  Tell([epoch, stored = std::move(stored)](cluster::Cluster& cluster) mutable {
    cluster.recovery().Begin(epoch, std::move(stored));
  });
}

Core::~Core() { loop_.Stop(); }

Status Core::CheckStorable(const cluster::Submission& submission) const {
  return max_record_bytes_ == SIZE_MAX ? Status()
                                       : CheckSize(submission, types(), max_record_bytes_);
}

void Core::Tell(absl::AnyInvocable<void(cluster::Cluster&)> command) {
  commands_.Post([this, command = std::move(command)]() mutable {
    Advance();
    command(cluster_);
    Settle(nullptr);
  });
}

void Core::Advance() {
  const Time now = rpc::Now();
  cluster_.Advance(now, rpc::WallClock() - now);
}

void Core::Publish(const cluster::Changes& changes, Journal::Done reply,
                   std::vector<cluster::Effect> effects) {
  journal_.Commit(EncodeChanges(changes, types(), max_record_bytes_),
                  [this, reply = std::move(reply), effects = std::move(effects),
                   submitted = changes.submitted](const Status& stored) mutable {
                    if (!is_leader_()) return;
                    if (!stored.ok() && !submitted.empty()) {
                      Tell([stored, submitted](cluster::Cluster& cluster) {
                        cluster.applications().Withdraw(submitted, stored.message());
                      });
                    }
                    if (reply) reply(stored);
                    for (const cluster::Effect& effect : effects) {
                      const auto* start = std::get_if<cluster::effect::StartContainer>(&effect);
                      const bool must_wait =
                          !stored.ok() && start != nullptr && start->container.is_master;
                      must_wait ? CarryAfterFault(*start) : on_effect_(effect);
                    }
                  });
}

// An AM that the store does not know of would be started again after a crash.
void Core::CarryAfterFault(const cluster::effect::StartContainer& start) {
  journal_.AfterFault([this, start] {
    Run([id = start.container.id](
            cluster::Cluster& cluster) { return cluster.reports().OfContainer(id).ok(); },
        [this, start](bool is_still_wanted) {
          if (is_still_wanted) on_effect_(start);
        });
  });
}

void Core::OnStoreHealth(const Status& fault) {
  store_fault_ = fault;
  LOG(WARNING) << (fault.ok() ? "The store can be written again" : fault.message());
  Tell([fault](cluster::Cluster& cluster) { cluster.applications().NoteStoreFault(fault); });
}

void Core::Settle(Journal::Done reply) {
  std::vector<cluster::Effect> effects = cluster_.Settle();
  cluster::Changes changes = cluster_.recovery().TakeChanges();
  if (reply || !effects.empty() || !changes.empty()) {
    results_.Post([this, changes = std::move(changes), reply = std::move(reply),
                   effects = std::move(effects)]() mutable {
      Publish(changes, std::move(reply), std::move(effects));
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
