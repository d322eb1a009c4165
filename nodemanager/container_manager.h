#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "common/expiry_list.h"
#include "nodemanager/applications.h"
#include "nodemanager/container.h"
#include "proto/hadoop/tokens.pb.h"

namespace heddle::nodemanager {

// The containers of one node. Its callers have checked who is asking.
class ContainerManager {
 public:
  // An ended container is remembered this long, for as long as its token could start it again, and
  // until its AM has heard of it. Once its application has ended, only that is, for this long.
  static constexpr std::chrono::minutes kMemory{10};

  // `on_change` hears when a container is accepted, and when it ends.
  ContainerManager(const NodeServices& node, Applications& applications,
                   std::function<void(const hadoop::ContainerStatus&)> on_change);

  // Takes over from an earlier daemon, whose applications and cache must be back already. Those
  // that it has not stored are stopped.
  Status Restore(std::vector<kept::Container> stored);

  // Returns before the container runs. A later failure is its exit.
  Status Start(const hadoop::ContainerTokenIdentifier& grant, const node::Launch& launch);

  // Takes up the size in a token for a live container, unless it has seen a newer one.
  Status Update(const hadoop::ContainerTokenIdentifier& grant);

  // For one that is live.
  Status Localize(const hadoop::ResourceLocalizationRequest& request);
  Result<hadoop::ContainerLocalizationStatuses> DescribeResources(const ContainerId& id) const;

  // These do nothing to a container that has ended, or is unknown.
  void Stop(const ContainerId& id, const ContainerExit& why, bool at_once = false);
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
  std::vector<ContainerId> Live() const;

  // Adds all that it knows of.
  void List(node::Hello& hello) const;

 private:
  struct Record {
    kept::Container facts;
    std::shared_ptr<Container> container;  // Null once it has ended.
    bool is_inherited = false;             // An earlier daemon accepted it.
    Time forget_at;                        // Its key in to_forget_.
  };

  std::shared_ptr<Container> MakeContainer(const ContainerId& id, Container::Plan plan);
  Status Adopt(const ContainerId& id, Record& record,
               std::vector<std::shared_ptr<Container>>& to_launch);
  void OnEnd(const ContainerId& id, const ContainerExit& exit);
  void Retire(const ContainerId& id);
  void Forget(ContainerId id);
  bool IsWorthReporting(const ContainerId& id, const Record& record) const;
  std::vector<ContainerId> ContainersOf(const ApplicationId& id) const;
  static hadoop::ContainerStatus Describe(const ContainerId& id, const Record& record);

  const NodeServices& node_;
  Applications& applications_;
  std::function<void(const hadoop::ContainerStatus&)> on_change_;
  std::map<ContainerId, Record> records_;
  std::set<std::pair<Time, ContainerId>> to_forget_;
  ExpiryList<ApplicationId> finished_{kMemory};
  bool keeps_unheard_ = true;
  bool shutting_down_ = false;
  rpc::Task on_empty_;
};

}  // namespace heddle::nodemanager
