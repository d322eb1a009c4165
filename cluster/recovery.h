#pragma once

#include <map>
#include <span>

#include "cluster/applications.h"
#include "cluster/labels.h"
#include "cluster/state.h"

namespace heddle::cluster {

// Takes up the work of an earlier ResourceManager, and says what the next one will need.
// docs/restart.md has the argument.
class Recovery {
 public:
  Recovery(State& state, Containers& containers, LifeCycle& life_cycle, Applications& applications,
           Labels& labels)
      : state_(state),
        containers_(containers),
        life_cycle_(life_cycle),
        applications_(applications),
        labels_(labels) {}

  // Before any other command. `epoch` must be above that of each earlier run on this store.
  void Begin(int64_t epoch, Changes stored);

  // Since the last call. There are none unless Begin() has been called.
  Changes TakeChanges();

  // Takes back the containers of a node that was awaited, and has just joined.
  void OnJoined(const Node& node, std::span<const ContainerNews> containers);

  // What has become of a container that was granted before the restart.
  enum class Fate { kUnknownYet, kAccountedFor, kLost };
  Fate FateOf(const ContainerId& id, const NodeId& node) const;

  // The live applications that must end if their clients do not come back.
  std::vector<ApplicationId> Tethered() const;

  // Returns the nodes that have been awaited for too long, and are now lost.
  std::map<NodeId, StoredNode> Expire();
  Time next_deadline() const;

 private:
  void RestoreApplications(Changes& stored);
  void TakeBack(const Node& node, const ContainerNews& news);
  // Null unless the attempt is live, and has yet to get its AM's container back.
  Application* FindMasterless(const AttemptId& id);
  void LoseMaster(const AttemptId& id, const std::string& why);
  StoredApplication Describe(const Application& application) const;

  State& state_;
  Containers& containers_;
  LifeCycle& life_cycle_;
  Applications& applications_;
  Labels& labels_;
  Time began_;
};

}  // namespace heddle::cluster
