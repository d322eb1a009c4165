#include "nodemanager/container.h"

#include <csignal>
#include <cstring>

#include "common/container_files.h"
#include "common/shell_status.h"
#include "common/text.h"
#include "nodemanager/folders.h"
#include "nodemanager/runtime/launch_script.h"
#include "nodemanager/runtime/work_folder.h"
#include "rpc/convert.h"
#include "rpc/security/credentials.h"
#include "rpc/security/crypto.h"

namespace heddle::nodemanager {
namespace {

constexpr uint64_t kTailBytes = 4096;

std::string Tail(const Result<OpenedFile>& file) {
  if (!file.ok()) return "";
  const Result<std::string> tail =
      ReadAt(file->fd, file->size - std::min(file->size, kTailBytes), kTailBytes);
  return tail.ok() ? *tail : "";
}

}  // namespace

Status Container::Plan::AddResources(const Entries& entries) {
  for (const hadoop::StringLocalResourceMap& entry : entries) {
    RETURN_IF_ERROR(CheckResourceName(entry.key()));
    Result<Resource> resource = Resource::Read(entry.value());
    RETURN_IF_ERROR(resource.status().In("Resource " + Truncate(entry.key(), 200)));
    resources[entry.key()] = std::move(*resource);
  }
  return {};
}

Result<Container::Plan> Container::Plan::Read(const node::Launch& launch) {
  Plan plan{launch};
  RETURN_IF_ERROR(plan.AddResources(launch.context().local_resources()));
  ASSIGN_OR_RETURN(const auto credentials, rpc::ParseCredentials(launch.context().tokens()));
  plan.credentials = rpc::SerializeCredentials(credentials);
  return plan;
}

Container::Container(const NodeServices& node, const ContainerId& id, ResourceCache::Owner owner,
                     Plan plan, OnEnd on_end)
    : node_(node),
      id_(id),
      owner_(std::move(owner)),
      plan_(std::move(plan)),
      on_end_(std::move(on_end)),
      log_folder_{{}, id} {}

// Containers take the usable disks in turn.
Status Container::MakeFolders() {
  const auto take = [this](const auto& choices) {
    return choices[static_cast<size_t>(id_.number) % choices.size()];
  };
  std::vector<fs::path> log_roots = node_.settings.log_folders;
  Status fault(Code::kFailed, "The node has no usable disk: " + node_.health.sickness());
  const auto is_unusable = [&](const fs::path& root, const fs::path& folder) {
    if (!node_.health.IsUsable(root)) return true;
    const Status made = MakeFolderFor(owner_.rights, folder);
    if (made.ok()) return false;
    fault = made;
    node_.health.CheckDisks();
    return true;
  };
  std::erase_if(log_roots, [&](const fs::path& root) {
    return is_unusable(root, LogFolder{root, id_}.top());
  });
  std::erase_if(owner_.folders,
                [&](const Lease& folder) { return is_unusable(RootOf(*folder), *folder); });
  if (log_roots.empty() || owner_.folders.empty()) return fault;
  const Lease parent = take(owner_.folders);
  work_folder_ =
      node_.janitor.LeaseOf(*parent / id_.ToString(), node_.settings.delete_delay, *parent);
  log_folder_ = LogFolder::Find(log_roots, id_).value_or(LogFolder{take(log_roots), id_});
  const ActAs owner(owner_.rights);
  return MakeFolder(log_folder_.path());
}

void Container::Start() {
  const std::shared_ptr<Container> alive = shared_from_this();
  Status status = MakeFolders();
  if (!status.ok() && !node_.health.sickness().empty())
    return End({ContainerExit::kDisksFailed, status.message()});
  if (status.ok() && plan_.resources.empty()) status = Launch();
  if (!status.ok()) return End({ContainerExit::kUnset, status.message()});
  for (const auto& [name, resource] : plan_.resources) Acquire(name);
}

void Container::Acquire(const std::string& name) {
  node_.cache.Acquire(plan_.resources.at(name), owner_,
                      [weak = weak_from_this(), name](auto handle) {
                        if (const auto self = weak.lock())
                          self->OnLocalized(name, std::move(handle));
                      });
}

Status Container::Adopt() {
  is_adopted_ = true;
  log_folder_ = LogFolder::Find(node_.settings.log_folders, id_).value_or(log_folder_);
  std::error_code error;
  std::erase_if(owner_.folders, [&](const Lease& folder) { return !fs::exists(*folder, error); });
  for (const Lease& folder : owner_.folders) {
    const fs::path own = *folder / id_.ToString();
    if (fs::exists(own, error))
      work_folder_ = node_.janitor.LeaseOf(own, node_.settings.delete_delay, *folder);
  }
  for (const auto& [name, resource] : plan_.resources) {
    localized_[name] = node_.cache.Find(resource, owner_);
    if (localized_[name] == nullptr)
      late_faults_[name] = "The NodeManager was restarted as it was fetched";
  }
  ASSIGN_OR_RETURN(processes_, node_.keepers.Adopt(id_, std::bind_front(&Container::OnExit, this)));
  processes_->Resize(size_);  // The earlier daemon may not have got that far.
  return {};
}

void Container::OnLocalized(const std::string& name, Result<ResourceCache::Handle> handle) {
  if (!on_end_) return;
  Status status = handle.status();
  if (status.ok()) localized_[name] = std::move(*handle);
  if (processes_ != nullptr) {
    const ActAs owner(owner_.rights);
    if (status.ok()) status = LinkResources(*work_folder_, {{name, *localized_[name]}});
    if (!status.ok()) late_faults_[name] = status.message();
    return;
  }
  if (localized_.size() == plan_.resources.size()) status = Launch();
  if (!status.ok()) End({ContainerExit::kUnset, status.message()});
}

Status Container::Localize(const Plan::Entries& entries) {
  if (sub_state() != hadoop::CSS_RUNNING || work_folder_ == nullptr) {
    return Error(Code::kInvalid, "Cannot localize for {}, which is not running", id_);
  }
  Plan more;
  RETURN_IF_ERROR(more.AddResources(entries));
  for (const auto& [name, resource] : more.resources) {
    // One that has failed may be asked for again. Any other name is taken, as in Hadoop.
    if (late_faults_.erase(name) == 0 && plan_.resources.contains(name)) continue;
    plan_.resources[name] = resource;
    localized_.erase(name);
    Acquire(name);
  }
  return {};
}

hadoop::ContainerLocalizationStatuses Container::DescribeResources() const {
  hadoop::ContainerLocalizationStatuses all;
  *all.mutable_container_id() = rpc::ToWire(id_);
  for (const auto& [name, resource] : plan_.resources) {
    hadoop::LocalizationStatus& status = *all.add_localization_statuses();
    status.set_resource_key(name);
    status.set_localization_state(localized_.contains(name) ? hadoop::L_COMPLETED
                                                            : hadoop::L_PENDING);
    if (const auto fault = late_faults_.find(name); fault != late_faults_.end()) {
      status.set_localization_state(hadoop::L_FAILED);
      status.set_diagnostics(fault->second);
    }
  }
  return all;
}

Status Container::FillWorkFolder() const {
  const ActAs owner(owner_.rights);
  ASSIGN_OR_RETURN(const std::string script,
                   LaunchScript(plan_.launch,
                                {node_.settings.environment, NodeVariables(), log_folder_.path()}));
  std::map<std::string, fs::path> links;
  for (const auto& [name, handle] : localized_) links[name] = *handle;
  return MakeWorkFolder(*work_folder_, links, plan_.credentials, script);
}

Status Container::Launch() {
  RETURN_IF_ERROR(FillWorkFolder());
  const LaunchStyle style = StyleOf(plan_.launch);
  const KeeperTask task{
      style.shell,
      *work_folder_,
      {log_folder_.path() / style.stdout_name, log_folder_.path() / style.stderr_name},
      {},
      size_,
      owner_.rights};
  ASSIGN_OR_RETURN(processes_, node_.keepers.Start(node_.spawner, id_, task,
                                                   std::bind_front(&Container::OnExit, this)));
  return {};
}

Variables Container::NodeVariables() const {
  std::vector<std::string> application_folders;
  std::vector<std::string> user_folders;
  for (const Lease& folder : owner_.folders) {
    application_folders.push_back(*folder);
    user_folders.push_back(RootOf(*folder) / UserFolder(owner_.user) / "");
  }
  Variables variables = {
      {"CONTAINER_ID", id_.ToString()},
      {"HADOOP_TOKEN_FILE_LOCATION", *work_folder_ / kTokensFile},
      {"HOME", node_.settings.environment.home},
      {"LOCAL_DIRS", Join(application_folders, ",")},
      {"LOCAL_USER_DIRS", Join(user_folders, ",")},
      {"LOG_DIRS", log_folder_.path()},
      {"LOGNAME", owner_.user},
      {"NM_HOST", node_.id.host},
      {"NM_HTTP_PORT", std::to_string(node_.web_port)},
      {"NM_PORT", std::to_string(node_.id.port)},
      {"PWD", *work_folder_},
      {"USER", owner_.user},
  };
  for (const auto& [service, data] : node_.service_meta_data) {
    variables["NM_AUX_SERVICE_" + service] = rpc::ToBase64(data);
  }
  return variables;
}

void Container::Stop(ContainerExit why) {
  if (processes_ == nullptr) return End(why);
  if (!stopped_) stopped_ = std::move(why);
  processes_->Stop();
}

void Container::Resize(const hadoop::Resource& size) {
  size_ = {size.memory(), size.virtual_cores()};
  if (processes_ != nullptr) processes_->Resize(size_);
}

void Container::Signal(int signal) {
  if (processes_ != nullptr) processes_->Signal(signal);
}

void Container::OnExit(const std::optional<ContainerExit>& exit) {
  if (exit && exit->status < 0) return End(*exit);
  const std::optional<int> status = exit ? std::optional(exit->status) : std::nullopt;
  const bool was_killed = status == kSignalBase + SIGTERM || status == kSignalBase + SIGKILL;
  if (stopped_ && (was_killed || !status)) return End(*stopped_);
  if (!status && is_adopted_) {
    return End({ContainerExit::kAborted, "Container was lost while its NodeManager was down"});
  }
  if (!status) {
    return End(
        {ContainerExit::kUnset, "The container's parent process, heddle-keeper, was killed"});
  }
  End({*status, *status == 0 ? "" : DescribeFailure(*status)});
}

std::string Container::DescribeFailure(int status) const {
  std::string text = fmt::format("Container exited with a non-zero exit code {}.", status);
  if (const char* signal = status > kSignalBase ? sigabbrev_np(status - kSignalBase) : nullptr) {
    text += fmt::format(" That is the code of SIG{}.", signal);
  }
  for (const char* name : {"prelaunch.err", "stderr"}) {
    const std::string tail = Tail(log_folder_.Open(name));
    if (!tail.empty()) text += fmt::format("\nLast {} bytes of {} :\n{}", kTailBytes, name, tail);
  }
  return text;
}

void Container::End(const ContainerExit& exit) {
  const std::shared_ptr<Container> alive = shared_from_this();
  if (OnEnd on_end = std::exchange(on_end_, nullptr)) on_end(exit);
}

hadoop::ContainerSubState Container::sub_state() const {
  if (stopped_) return hadoop::CSS_COMPLETING;
  return processes_ == nullptr ? hadoop::CSS_SCHEDULED : hadoop::CSS_RUNNING;
}

}  // namespace heddle::nodemanager
