#include "nodemanager/container_manager.h"

#include <csignal>

#include <glog/logging.h>

#include "common/keys.h"
#include "common/text.h"
#include "nodemanager/folders.h"
#include "rpc/convert.h"

namespace heddle::nodemanager {

ContainerManager::ContainerManager(const NodeServices& node, ShuffleServer* shuffle,
                                   std::function<void(const hadoop::ContainerStatus&)> on_change)
    : node_(node), shuffle_(shuffle), on_change_(std::move(on_change)) {}

Status ContainerManager::Start(const hadoop::ContainerTokenIdentifier& grant,
                               const node::Launch& launch) {
  const ContainerId id = rpc::FromWire(grant.container_id());
  if (shutting_down_) return {Code::kFailed, "The node is shutting down"};
  if (records_.contains(id)) return Error(Code::kInvalid, "{} has been started already", id);
  ASSIGN_OR_RETURN(Container::Plan plan, Container::Plan::Read(launch));
  ASSIGN_OR_RETURN(ResourceCache::Owner owner, JoinApplication(grant, launch.context()));

  const auto container =
      std::make_shared<Container>(node_, id, std::move(owner), std::move(plan),
                                  std::bind_front(&ContainerManager::OnEnd, this, id));
  const Record& record = records_[id] = {grant, container};
  on_change_(Describe(id, record));
  container->Start();
  return {};
}

Result<ResourceCache::Owner> ContainerManager::JoinApplication(
    const hadoop::ContainerTokenIdentifier& grant, const hadoop::ContainerLaunchContext& context) {
  const ApplicationId id = rpc::FromWire(grant.container_id()).application();
  const std::string& user = grant.app_submitter();
  std::vector<fs::path> folders;
  for (const fs::path& root : node_.settings.local_folders) {
    folders.push_back(root / ApplicationFolder(user, id));
  }
  for (const hadoop::StringBytesMap& service : context.service_data()) {
    if (node_.service_meta_data.contains(service.key())) continue;
    return Error(Code::kInvalidAuxService, "The auxService:{} does not exist. See {}",
                 Truncate(service.key(), 200), keys::kAuxServices.name);
  }
  for (const hadoop::StringBytesMap& service : context.service_data()) {
    RETURN_IF_ERROR(shuffle_->AddJob(id, service.value(), folders).In(service.key()));
  }
  const auto [application, is_new] = applications_.try_emplace(id, ResourceCache::Owner{user, id});
  if (!is_new) return application->second;
  for (fs::path& folder : folders) {
    application->second.folders.push_back(
        node_.janitor.LeaseOf(std::move(folder), node_.settings.delete_delay));
  }
  return application->second;
}

void ContainerManager::OnEnd(const ContainerId& id, const ContainerExit& exit) {
  LOG(INFO) << id.ToString() << " has ended with status " << exit.status;
  Record& record = records_.at(id);
  record.container.reset();
  record.exit = exit;
  on_change_(Describe(id, record));

  const Time now = rpc::WallClock();
  to_forget_.emplace(std::max(now + kMemory, Time(Duration(record.grant.expiry_time_stamp()))), id);
  while (to_forget_.begin()->first < now) {
    const ContainerId old = to_forget_.extract(to_forget_.begin()).value().second;
    if (keeps_unheard_ && IsWorthReporting(old, records_.at(old))) {
      to_forget_.emplace(now + kMemory, old);
    } else {
      records_.erase(old);
    }
  }
  if (on_empty_ && records_.size() == to_forget_.size()) std::exchange(on_empty_, nullptr)();
}

bool ContainerManager::IsWorthReporting(const ContainerId& id, const Record& record) const {
  return record.container || (!record.is_heard && HasApplication(id.application()));
}

void ContainerManager::NoteHeard(const ContainerId& id) {
  if (const auto record = records_.find(id); record != records_.end())
    record->second.is_heard = true;
}

bool ContainerManager::IsLive(const ContainerId& id) const {
  const auto record = records_.find(id);
  return record != records_.end() && record->second.container != nullptr;
}

Status ContainerManager::Update(const hadoop::ContainerTokenIdentifier& grant) {
  const ContainerId id = rpc::FromWire(grant.container_id());
  if (!IsLive(id)) return Error(Code::kInvalid, "Container {} does not run on this node", id);
  hadoop::ContainerTokenIdentifier& known = records_.at(id).grant;
  if (grant.version() < known.version()) {
    return Error(Code::kInvalid, "Container {} has version {} already", id, known.version());
  }
  *known.mutable_resource() = grant.resource();
  known.set_version(grant.version());
  return {};
}

void ContainerManager::Stop(const ContainerId& id, ContainerExit why, bool at_once) {
  if (!IsLive(id)) return;
  Container& container = *records_.at(id).container;
  if (at_once) container.Signal(SIGKILL);
  container.Stop(std::move(why));
}

void ContainerManager::Signal(const hadoop::SignalContainerRequest& request) {
  static const std::map<int, int> kSignals = {{hadoop::OUTPUT_THREAD_DUMP, SIGQUIT},
                                              {hadoop::GRACEFUL_SHUTDOWN, SIGTERM},
                                              {hadoop::FORCEFUL_SHUTDOWN, SIGKILL}};
  const ContainerId id = rpc::FromWire(request.container_id());
  if (IsLive(id)) records_.at(id).container->Signal(kSignals.at(request.command()));
}

std::vector<ContainerId> ContainerManager::LiveContainers(const ApplicationId& id) const {
  std::vector<ContainerId> live;
  for (auto record = records_.lower_bound({.attempt = {id}});
       record != records_.end() && record->first.application() == id; ++record) {
    if (record->second.container != nullptr) live.push_back(record->first);
  }
  return live;
}

void ContainerManager::FinishApplication(const ApplicationId& id) {
  const auto application = applications_.extract(id);
  if (!application) return;
  for (const ContainerId& container : LiveContainers(id)) {
    Stop(container,
         {ContainerExit::kApplicationEnded, "Container killed as its application ended."});
  }
  node_.cache.Forget(application.mapped());
  if (shuffle_ != nullptr) shuffle_->RemoveJob(id);
  for (const fs::path& root : node_.settings.log_folders) {
    node_.janitor.Remove(root / id.ToString(), node_.settings.log_retention);
  }
}

void ContainerManager::ShutDown(rpc::Task done) {
  shutting_down_ = true;
  if (records_.size() == to_forget_.size()) return done();
  on_empty_ = std::move(done);
  for (const auto& [id, owner] : applications_) {
    for (const ContainerId& container : LiveContainers(id)) {
      Stop(container, {ContainerExit::kAborted, "Container killed as its node shut down."});
    }
  }
}

hadoop::ContainerStatus ContainerManager::Describe(const ContainerId& id, const Record& record) {
  hadoop::ContainerStatus status = rpc::ToWire(id, record.exit);
  *status.mutable_capability() = record.grant.resource();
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
    if (record.container) *hello.add_grants() = record.grant;
  }
  for (const auto& [id, owner] : applications_) *hello.add_applications() = rpc::ToWire(id);
}

}  // namespace heddle::nodemanager
