#include "nodemanager/container_manager.h"

#include <csignal>

#include <glog/logging.h>

#include "rpc/convert.h"

namespace heddle::nodemanager {
namespace {

const ContainerExit kApplicationEnded{ContainerExit::kApplicationEnded,
                                      "Container killed as its application ended."};

Status NotHere(const ContainerId& id) {
  return Error(Code::kInvalid, "Container {} does not run on this node", id);
}

kept::Exit Encode(const ContainerExit& exit) {
  kept::Exit wire;
  wire.set_status(exit.status);
  wire.set_diagnostics(exit.diagnostics);
  return wire;
}

ContainerExit Decode(const kept::Exit& wire) { return {wire.status(), wire.diagnostics()}; }

}  // namespace

ContainerManager::ContainerManager(const NodeServices& node, Applications& applications,
                                   std::function<void(const hadoop::ContainerStatus&)> on_change)
    : node_(node), applications_(applications), on_change_(std::move(on_change)) {}

Status ContainerManager::Restore(std::vector<kept::Container> stored) {
  // These wait until the others hold their files, which a fetch could otherwise evict.
  std::vector<std::shared_ptr<Container>> to_launch;
  for (kept::Container& facts : stored) {
    const ContainerId id = rpc::FromWire(facts.grant().container_id());
    Record& record = records_[id] = {.facts = std::move(facts), .is_inherited = true};
    if (record.facts.has_exit()) {
      Retire(id);
    } else {
      RETURN_IF_ERROR(Adopt(id, record, to_launch).In(id.ToString()));
    }
  }
  for (const ContainerId& id : node_.keepers.List()) {
    if (IsLive(id)) continue;
    node_.keepers.Abandon(id);
    node_.keepers.Remove(id);
  }
  for (const std::shared_ptr<Container>& container : to_launch) container->Start();
  return {};
}

Status ContainerManager::Adopt(const ContainerId& id, Record& record,
                               std::vector<std::shared_ptr<Container>>& to_launch) {
  if (applications_.Find(id.application()) == nullptr) {
    node_.keepers.Abandon(id);
    OnEnd(id, kApplicationEnded);
    return {};
  }
  ASSIGN_OR_RETURN(Container::Plan plan, Container::Plan::Read(record.facts.launch()));
  const std::shared_ptr<Container> container = record.container =
      MakeContainer(id, std::move(plan));
  container->Resize(record.facts.grant().resource());
  if (node_.keepers.Has(id)) {
    RETURN_IF_ERROR(container->Adopt());
  } else if (!record.facts.has_stop()) {
    to_launch.push_back(container);
  }
  if (record.facts.has_stop()) container->Stop(Decode(record.facts.stop()));
  return {};
}

std::shared_ptr<Container> ContainerManager::MakeContainer(const ContainerId& id,
                                                           Container::Plan plan) {
  return std::make_shared<Container>(node_, id, *applications_.Find(id.application()),
                                     std::move(plan),
                                     std::bind_front(&ContainerManager::OnEnd, this, id));
}

Status ContainerManager::Start(const hadoop::ContainerTokenIdentifier& grant,
                               const node::Launch& launch) {
  const ContainerId id = rpc::FromWire(grant.container_id());
  if (shutting_down_) return {Code::kFailed, "The node is shutting down"};
  if (finished_.Contains(id.application()))
    return Error(Code::kInvalid, "{} has ended", id.application());
  if (const auto known = records_.find(id); known != records_.end()) {
    // An AM repeats a call whose answer was lost with the earlier daemon.
    if (known->second.is_inherited) return {};
    return Error(Code::kInvalid, "{} has been started already", id);
  }
  ASSIGN_OR_RETURN(Container::Plan plan, Container::Plan::Read(launch));
  RETURN_IF_ERROR(applications_.Join(grant, launch.context()));

  kept::Container facts;
  *facts.mutable_grant() = grant;
  *facts.mutable_launch() = launch;
  if (Status status = node_.store.Put(facts); !status.ok()) {
    node_.store.Erase(facts);
    return status;
  }
  const Record& record = records_[id] = {std::move(facts), MakeContainer(id, std::move(plan))};
  on_change_(Describe(id, record));
  record.container->Resize(grant.resource());
  record.container->Start();
  return {};
}

void ContainerManager::OnEnd(const ContainerId& id, const ContainerExit& exit) {
  LOG(INFO) << id.ToString() << " has ended with status " << exit.status;
  Record& record = records_.at(id);
  *record.facts.mutable_exit() = Encode(exit);
  record.facts.set_allocated_launch(nullptr);  // clear_launch() would keep the memory.
  // Until the end is stored, the keeper's files are what stops a second launch.
  if (node_.store.Put(record.facts).ok()) node_.keepers.Remove(id);
  record.container.reset();
  on_change_(Describe(id, record));
  Retire(id);
  if (on_empty_ && records_.size() == to_forget_.size()) std::exchange(on_empty_, nullptr)();
}

// Also forgets those whose time has come.
void ContainerManager::Retire(const ContainerId& id) {
  if (finished_.Contains(id.application())) return Forget(id);
  const Time now = rpc::WallClock();
  const Time expiry(Duration(records_.at(id).facts.grant().expiry_time_stamp()));
  to_forget_.emplace(records_.at(id).forget_at = std::max(now + kMemory, expiry), id);
  while (to_forget_.begin()->first < now) {
    const ContainerId old = to_forget_.extract(to_forget_.begin()).value().second;
    if (Record& record = records_.at(old); keeps_unheard_ && IsWorthReporting(old, record)) {
      to_forget_.emplace(record.forget_at = now + kMemory, old);
    } else {
      Forget(old);
    }
  }
}

void ContainerManager::Forget(ContainerId id) {
  const auto record = records_.extract(id);
  to_forget_.erase({record.mapped().forget_at, id});
  node_.store.Erase(record.mapped().facts);
}

bool ContainerManager::IsWorthReporting(const ContainerId& id, const Record& record) const {
  return record.container ||
         (!record.facts.is_heard() && applications_.Find(id.application()) != nullptr);
}

void ContainerManager::NoteHeard(const ContainerId& id) {
  const auto record = records_.find(id);
  if (record == records_.end()) return;
  record->second.facts.set_is_heard(true);
  std::ignore = node_.store.Put(record->second.facts);
}

bool ContainerManager::IsLive(const ContainerId& id) const {
  const auto record = records_.find(id);
  return record != records_.end() && record->second.container != nullptr;
}

std::vector<ContainerId> ContainerManager::Live() const {
  std::vector<ContainerId> ids;
  for (const auto& [id, record] : records_) {
    if (record.container != nullptr) ids.push_back(id);
  }
  return ids;
}

Status ContainerManager::Localize(const hadoop::ResourceLocalizationRequest& request) {
  const ContainerId id = rpc::FromWire(request.container_id());
  if (!IsLive(id)) return NotHere(id);
  Record& record = records_.at(id);
  RETURN_IF_ERROR(record.container->Localize(request.local_resources()));
  // The next daemon must keep them in the cache too.
  record.facts.mutable_launch()->mutable_context()->mutable_local_resources()->MergeFrom(
      request.local_resources());
  return node_.store.Put(record.facts);
}

Result<hadoop::ContainerLocalizationStatuses> ContainerManager::DescribeResources(
    const ContainerId& id) const {
  if (!IsLive(id)) return NotHere(id);
  return records_.at(id).container->DescribeResources();
}

Status ContainerManager::Update(const hadoop::ContainerTokenIdentifier& grant) {
  const ContainerId id = rpc::FromWire(grant.container_id());
  if (!IsLive(id)) return NotHere(id);
  kept::Container& facts = records_.at(id).facts;
  hadoop::ContainerTokenIdentifier& known = *facts.mutable_grant();
  if (grant.version() < known.version()) {
    return Error(Code::kInvalid, "Container {} has version {} already", id, known.version());
  }
  *known.mutable_resource() = grant.resource();
  known.set_version(grant.version());
  std::ignore = node_.store.Put(facts);
  records_.at(id).container->Resize(grant.resource());
  return {};
}

void ContainerManager::Stop(const ContainerId& id, const ContainerExit& why, bool at_once) {
  if (!IsLive(id)) return;
  Record& record = records_.at(id);
  if (!record.facts.has_stop()) {
    *record.facts.mutable_stop() = Encode(why);
    std::ignore = node_.store.Put(record.facts);
  }
  if (at_once) record.container->Signal(SIGKILL);
  record.container->Stop(why);
}

void ContainerManager::Signal(const hadoop::SignalContainerRequest& request) {
  static const std::map<int, int> kSignals = {{hadoop::OUTPUT_THREAD_DUMP, SIGQUIT},
                                              {hadoop::GRACEFUL_SHUTDOWN, SIGTERM},
                                              {hadoop::FORCEFUL_SHUTDOWN, SIGKILL}};
  const ContainerId id = rpc::FromWire(request.container_id());
  if (IsLive(id)) records_.at(id).container->Signal(kSignals.at(request.command()));
}

std::vector<ContainerId> ContainerManager::ContainersOf(const ApplicationId& id) const {
  std::vector<ContainerId> ids;
  for (auto record = records_.lower_bound({.attempt = {id}});
       record != records_.end() && record->first.application() == id; ++record) {
    ids.push_back(record->first);
  }
  return ids;
}

void ContainerManager::FinishApplication(const ApplicationId& id) {
  while (finished_.PopExpired(rpc::Now())) {
  }
  finished_.Renew(id, rpc::Now());
  for (const ContainerId& container : ContainersOf(id)) {
    IsLive(container) ? Stop(container, kApplicationEnded) : Forget(container);
  }
  applications_.Remove(id);
}

void ContainerManager::ShutDown(rpc::Task done) {
  shutting_down_ = true;
  for (const ApplicationId& id : applications_.List()) {
    for (const ContainerId& container : ContainersOf(id)) {
      Stop(container, {ContainerExit::kAborted, "Container killed as its node shut down."});
    }
    applications_.Remove(id);
  }
  if (records_.size() == to_forget_.size()) return done();
  on_empty_ = std::move(done);
}

hadoop::ContainerStatus ContainerManager::Describe(const ContainerId& id, const Record& record) {
  hadoop::ContainerStatus status =
      rpc::ToWire(id, record.container ? ContainerExit() : Decode(record.facts.exit()));
  *status.mutable_capability() = record.facts.grant().resource();
  status.set_container_sub_state(record.container ? record.container->sub_state()
                                                  : hadoop::CSS_DONE);
  if (record.container) status.set_state(hadoop::C_RUNNING);
  return status;
}

std::optional<hadoop::ContainerStatus> ContainerManager::StatusOf(const ContainerId& id) const {
  const auto record = records_.find(id);
  if (record == records_.end()) return std::nullopt;
  return Describe(id, record->second);
}

void ContainerManager::List(node::Hello& hello) const {
  for (const auto& [id, record] : records_) {
    if (IsWorthReporting(id, record)) *hello.add_containers() = Describe(id, record);
    if (record.container) *hello.add_grants() = record.facts.grant();
  }
  for (const ApplicationId& id : applications_.List()) {
    *hello.add_applications() = rpc::ToWire(id);
    if (applications_.Shuffles(id)) *hello.add_shuffles() = rpc::ToWire(id);
  }
}

}  // namespace heddle::nodemanager
