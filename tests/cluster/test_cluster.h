#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cluster/cluster.h"
#include "cluster/site.h"
#include "support/support.h"

namespace heddle::cluster {

// Containers of one vcore.
inline Resources Gb(int64_t gigabytes) { return {gigabytes * 1024, 1}; }

inline Ask Want(int count, int64_t gigabytes = 1, int priority = 0) {
  return {.key = {priority}, .size = Gb(gigabytes), .count = count};
}

// As a store would.
void Apply(const Changes& changes, Changes& stored);

// The real core on a virtual clock. Each method is one command, after which every invariant is
// checked. Nodes are named by their hosts.
class TestCluster {
 public:
  explicit TestCluster(const Site& site = Fair());

  Status Refresh(const Site& site);

  // Starts anew from what has been stored. Returns what each node would now report, by its host.
  std::map<std::string, NodeInventory> Restart(const std::optional<Site>& site = {});
  void Join(const NodeInventory& inventory);
  const Changes& stored() const { return stored_; }

  static NodeId IdOf(const std::string& host) { return {host, 1}; }
  static Submission Managed(int64_t gigabytes = 1, const std::string& queue = "",
                            const std::string& user = "alice");

  void AddNode(const std::string& host, int64_t gigabytes, const std::string& rack = "/r");
  void AddLabelledNode(const std::string& host, int64_t gigabytes, const std::string& label);

  // The submission's id is filled in.
  ApplicationId Submit(Submission submission = Managed());
  Result<ApplicationId> TrySubmit(Submission submission);

  // The queue that an application lands in, or "refused: " and why.
  std::string Place(const std::string& queue, const User& user = {"alice"});

  // Submits and registers an application whose AM takes no room.
  ApplicationId StartUnmanaged(const std::string& queue = "", const std::string& user = "alice");
  // The same, and it asks.
  ApplicationId StartAsking(const std::string& queue, const Ask& ask,
                            const std::string& user = "alice");
  void Kill(const ApplicationId& id);

  Registration Register(const ApplicationId& id);
  Result<Allocation> Allocate(const ApplicationId& id, AllocateRequest request = {});
  std::vector<GrantedContainer> Get(const ApplicationId& id, std::vector<Ask> asks = {});
  Status Finish(const ApplicationId& id, FinalStatus verdict = FinalStatus::kSucceeded);

  // As the container's node would report it.
  void Started(const ContainerId& id);
  void Exited(const ContainerId& id, int status);

  // Wakes the core only at the deadlines that it names.
  void Pass(Duration time);

  ApplicationReport Report(const ApplicationId& id) const {
    return *core_->reports().OfApplication(id);
  }
  AttemptId AttemptOf(const ApplicationId& id) const { return Report(id).attempt.id; }
  ContainerId MasterOf(const ApplicationId& id) const { return Report(id).attempt.master.value(); }
  bool IsLaunched(const ApplicationId& id) const { return Report(id).attempt.master.has_value(); }

  // Those of one kind since they were last taken.
  template <typename Kind>
  std::vector<Kind> TakeEffects() {
    Settle();
    std::vector<Kind> taken;
    for (const Effect& effect : effects_) {
      if (const Kind* match = std::get_if<Kind>(&effect)) taken.push_back(*match);
    }
    std::erase_if(effects_,
                  [](const Effect& effect) { return std::holds_alternative<Kind>(effect); });
    return taken;
  }

  int64_t Count(const ApplicationId& id) const { return Report(id).containers; }
  std::string Why(const ApplicationId& id) const { return Report(id).diagnostics; }

  // For other commands. Call Settle() after each.
  Cluster* operator->() { return core_.get(); }
  void Settle();

 private:
  Site site_;
  std::unique_ptr<Cluster> core_;
  Changes stored_;
  std::vector<Effect> effects_;
  int64_t grants_checked_ = 0;
};

}  // namespace heddle::cluster
