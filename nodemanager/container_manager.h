#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "nodemanager/container.h"
#include "nodemanager/shuffle/server.h"
#include "proto/hadoop/tokens.pb.h"

namespace heddle::nodemanager {

// The containers and applications of one node. Its callers have checked who is asking.
class ContainerManager {
 public:
  // An ended container is remembered this long, for as long as its token could start it again, and
  // until its AM has heard of it or its application has ended.
  static constexpr std::chrono::minutes kMemory{10};

  // `on_change` hears when a container is accepted, and when it ends. `shuffle` may be null.
  ContainerManager(const NodeServices& node, ShuffleServer* shuffle,
                   std::function<void(const hadoop::ContainerStatus&)> on_change);

  // Returns before the container runs. A later failure is its exit.
  Status Start(const hadoop::ContainerTokenIdentifier& grant, const node::Launch& launch);

  // Takes up the size in a token for a live container, unless it has seen a newer one.
  Status Update(const hadoop::ContainerTokenIdentifier& grant);

  // These do nothing to a container that has ended, or is unknown.
  void Stop(const ContainerId& id, ContainerExit why, bool at_once = false);
  void Signal(const hadoop::SignalContainerRequest& request);

  // Its AM knows that it has ended.
  void NoteHeard(const ContainerId& id);
  // Whether NoteHeard() will be called, and is worth waiting for.
  void set_keeps_unheard(bool keeps) { keeps_unheard_ = keeps; }

  // Stops its containers, and removes its folders once they have gone.
  void FinishApplication(const ApplicationId& id);

  // Stops every container and accepts no more. `done` runs when they have all ended.
  void ShutDown(rpc::Task done);

  std::optional<hadoop::ContainerStatus> StatusOf(const ContainerId& id) const;
  bool IsLive(const ContainerId& id) const;
  bool HasApplication(const ApplicationId& id) const { return applications_.contains(id); }

  // Adds all that it knows of.
  void List(node::Hello& hello) const;

 private:
  struct Record {
    hadoop::ContainerTokenIdentifier grant;
    std::shared_ptr<Container> container;  // Null once it has ended.
    ContainerExit exit;
    bool is_heard = false;
  };

  Result<ResourceCache::Owner> JoinApplication(const hadoop::ContainerTokenIdentifier& grant,
                                               const hadoop::ContainerLaunchContext& context);
  void OnEnd(const ContainerId& id, const ContainerExit& exit);
  bool IsWorthReporting(const ContainerId& id, const Record& record) const;
  std::vector<ContainerId> LiveContainers(const ApplicationId& id) const;
  static hadoop::ContainerStatus Describe(const ContainerId& id, const Record& record);

  const NodeServices& node_;
  ShuffleServer* shuffle_;
  std::function<void(const hadoop::ContainerStatus&)> on_change_;
  std::map<ApplicationId, ResourceCache::Owner> applications_;
  std::map<ContainerId, Record> records_;
  std::set<std::pair<Time, ContainerId>> to_forget_;
  bool keeps_unheard_ = false;
  bool shutting_down_ = false;
  rpc::Task on_empty_;
};

}  // namespace heddle::nodemanager
