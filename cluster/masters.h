#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster/containers.h"
#include "cluster/life_cycle.h"
#include "cluster/state.h"

namespace heddle::cluster {

struct Registration {
  Resources largest_container;
  std::string queue;
  AccessLists access;
  bool counts_vcores = true;
  std::vector<GrantedContainer> inherited;  // From earlier attempts.
};

struct AllocateRequest {
  int32_t response_id = 0;
  std::vector<Ask> asks;
  std::vector<ContainerId> releases;
  std::vector<Resize> resizes;
  std::vector<std::string> blacklist_additions;
  std::vector<std::string> blacklist_removals;
  float progress = 0;
  std::optional<std::string> tracking_url;
};

struct Allocation {
  int32_t response_id = 0;
  std::vector<GrantedContainer> granted;
  std::vector<EndedContainer> ended;
  std::vector<ResizedContainer> resized;
  std::vector<RefusedResize> refused_resizes;
  std::vector<ContainerId> doomed;  // They are about to be preempted. Each reply names them all.
  std::vector<NodeReport> changed_nodes;
  Resources headroom;
  int node_count = 0;
  int priority = 0;
};

// What ApplicationMasters ask of the cluster. The caller has proved that it is the attempt named.
// A command that fails changes nothing.
class Masters {
 public:
  // The most rows that an ask table or a blacklist may hold.
  static constexpr size_t kMaxRows = 1'000'000;
  // The most sizes that an application may be waiting for at once.
  static constexpr size_t kMaxSizes = 10'000;

  Masters(State& state, Containers& containers, LifeCycle& life_cycle)
      : state_(state), containers_(containers), life_cycle_(life_cycle) {}

  Result<Registration> Register(const AttemptId& id, const MasterEndpoint& endpoint);

  // Whatever fits is granted in this call. A request that repeats the last one is not applied
  // again, and gets the same reply.
  Result<std::shared_ptr<const Allocation>> Allocate(const AttemptId& id, AllocateRequest request);

  // Whether an allocate call with `response_id` would have nothing to say. If so, a WakeMaster
  // effect follows when that changes.
  bool AwaitNews(const AttemptId& id, int32_t response_id);

  // Has the node start a container that the AM holds. Repeating it does nothing.
  Status Start(const AttemptId& id, const ContainerId& container_id, Launch launch);

  // Repeating it does nothing.
  Status Finish(const AttemptId& id, FinalStatus verdict, const std::string& diagnostics,
                const std::string& tracking_url);

  // Node tokens have a new key, so every AM needs them anew.
  void ForgetNodeTokens() { ++state_.node_token_generation; }

  // Ends the attempts of silent AMs, and takes back containers that were never started.
  void Expire();
  Time next_deadline() const;

 private:
  // The application, if `id` is its live attempt. This counts as a sign of life.
  Result<Application*> Hear(const AttemptId& id);
  Result<Application*> HearRegistered(const AttemptId& id);
  Status Check(const Application& application, AllocateRequest& request);
  void Apply(Application& application, const AllocateRequest& request);
  std::vector<RefusedResize> ApplyResizes(Application& application,
                                          std::span<const Resize> resizes);
  Allocation Collect(Application& application);
  GrantedContainer HandOver(const Container& container);

  State& state_;
  Containers& containers_;
  LifeCycle& life_cycle_;
};

}  // namespace heddle::cluster
