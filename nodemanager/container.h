#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/container_exit.h"
#include "common/ids.h"
#include "nodemanager/health/health.h"
#include "nodemanager/localizer/cache.h"
#include "nodemanager/logs/archive.h"
#include "nodemanager/node_store.h"
#include "nodemanager/runtime/keepers.h"
#include "nodemanager/settings.h"
#include "proto/hadoop/container_protocol.pb.h"
#include "proto/heddle/node.pb.h"

namespace heddle::nodemanager {

// What a node lends to each of its containers. It must outlive them.
struct NodeServices {
  const Settings& settings;
  Janitor& janitor;
  ResourceCache& cache;
  NodeStore& store;
  const Spawner& spawner;
  const Keepers& keepers;
  Health& health;
  LogArchive& archive;
  NodeId id;
  int web_port = 0;
  std::map<std::string, std::string> service_meta_data;
};

// One container on its node: it localizes, then runs, then ends. Its working folder goes when it
// is destroyed.
class Container : public std::enable_shared_from_this<Container> {
 public:
  using OnEnd = absl::AnyInvocable<void(const ContainerExit&)>;

  // A launch that has been checked.
  struct Plan {
    static Result<Plan> Read(const node::Launch& launch);
    using Entries = google::protobuf::RepeatedPtrField<hadoop::StringLocalResourceMap>;
    Status AddResources(const Entries& entries);

    node::Launch launch;
    std::map<std::string, Resource> resources;  // By the name of the link.
    std::string credentials;
  };

  Container(const NodeServices& node, const ContainerId& id, ResourceCache::Owner owner, Plan plan,
            OnEnd on_end);

  // From here on `on_end` may be called, once, even before this returns.
  void Start();

  // In place of Start(), for one that an earlier daemon has launched.
  Status Adopt();

  // `why` becomes its exit, unless the process catches the signal and exits by itself.
  void Stop(ContainerExit why);

  // Call it before Start() too.
  void Resize(const hadoop::Resource& size);

  // Does nothing until it runs.
  void Signal(int signal);

  // Puts more resources in the working folder of one that runs. It returns before they are there.
  Status Localize(const Plan::Entries& entries);
  hadoop::ContainerLocalizationStatuses DescribeResources() const;

  hadoop::ContainerSubState sub_state() const;

 private:
  Status MakeFolders();
  void Acquire(const std::string& name);
  void OnLocalized(const std::string& name, Result<ResourceCache::Handle> handle);
  Status FillWorkFolder() const;
  Status Launch();
  Variables NodeVariables() const;
  void OnExit(const std::optional<ContainerExit>& exit);
  std::string DescribeFailure(int status) const;
  void End(const ContainerExit& exit);

  const NodeServices& node_;
  ContainerId id_;
  ResourceCache::Owner owner_;
  Plan plan_;
  ContainerSize size_;
  OnEnd on_end_;
  LogFolder log_folder_;
  Lease work_folder_;
  std::map<std::string, ResourceCache::Handle> localized_;
  std::map<std::string, std::string> late_faults_;  // Of resources that came after the launch.
  std::unique_ptr<ProcessTree> processes_;
  std::optional<ContainerExit> stopped_;
  bool is_adopted_ = false;
};

}  // namespace heddle::nodemanager
