#include "nodemanager/container.h"

#include <csignal>
#include <cstring>

#include "common/container_files.h"
#include "common/shell_status.h"
#include "common/text.h"
#include "nodemanager/folders.h"
#include "nodemanager/runtime/launch_script.h"
#include "nodemanager/runtime/work_folder.h"
#include "rpc/security/credentials.h"
#include "rpc/security/crypto.h"

namespace heddle::nodemanager {
namespace {

constexpr uint64_t kTailBytes = 4096;

std::string Tail(const fs::path& path) {
  const Result<OpenedFile> file = OpenRegularFile(path);
  if (!file.ok()) return "";
  const Result<std::string> tail =
      ReadAt(file->fd, file->size - std::min(file->size, kTailBytes), kTailBytes);
  return tail.ok() ? *tail : "";
}

}  // namespace

Result<Container::Plan> Container::Plan::Read(const node::Launch& launch) {
  Plan plan{launch};
  for (const hadoop::StringLocalResourceMap& entry : launch.context().local_resources()) {
    RETURN_IF_ERROR(CheckResourceName(entry.key()));
    Result<Resource> resource = Resource::Read(entry.value());
    RETURN_IF_ERROR(resource.status().In("Resource " + Truncate(entry.key(), 200)));
    plan.resources[entry.key()] = std::move(*resource);
  }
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
      log_folder_(LogFolder(node.settings, id)) {
  const Lease& parent = owner_.folders[static_cast<size_t>(id.number) % owner_.folders.size()];
  work_folder_ = node.janitor.LeaseOf(*parent / id.ToString(), node.settings.delete_delay);
}

void Container::Start() {
  const std::shared_ptr<Container> alive = shared_from_this();
  Status status = MakeFolder(log_folder_);
  if (status.ok() && plan_.resources.empty()) status = Launch();
  if (!status.ok()) return End({ContainerExit::kUnset, status.message()});
  for (const auto& [name, resource] : plan_.resources) {
    node_.cache.Acquire(resource, owner_, [weak = weak_from_this(), name = name](auto handle) {
      if (const auto self = weak.lock()) self->OnLocalized(name, std::move(handle));
    });
  }
}

Status Container::Adopt() {
  is_adopted_ = true;
  for (const auto& [name, resource] : plan_.resources) {
    localized_[name] = node_.cache.Find(resource, owner_);
  }
  ASSIGN_OR_RETURN(processes_, node_.keepers.Adopt(id_, std::bind_front(&Container::OnExit, this)));
  processes_->Resize(size_);  // The earlier daemon may not have got that far.
  return {};
}

void Container::OnLocalized(const std::string& name, Result<ResourceCache::Handle> handle) {
  if (!on_end_) return;
  Status status = handle.status();
  if (status.ok()) localized_[name] = std::move(*handle);
  if (localized_.size() == plan_.resources.size()) status = Launch();
  if (!status.ok()) End({ContainerExit::kUnset, status.message()});
}

Status Container::Launch() {
  ASSIGN_OR_RETURN(
      const std::string script,
      LaunchScript(plan_.launch, {node_.settings.environment, NodeVariables(), log_folder_}));
  std::map<std::string, fs::path> links;
  for (const auto& [name, handle] : localized_) links[name] = *handle;
  for (const Lease& folder : owner_.folders) RETURN_IF_ERROR(MakeFolder(*folder));
  RETURN_IF_ERROR(MakeWorkFolder(*work_folder_, links, plan_.credentials, script));
  const LaunchStyle style = StyleOf(plan_.launch);
  const KeeperTask task{style.shell,
                        *work_folder_,
                        {log_folder_ / style.stdout_name, log_folder_ / style.stderr_name},
                        {},
                        size_};
  ASSIGN_OR_RETURN(processes_, node_.keepers.Start(node_.spawner, id_, task,
                                                   std::bind_front(&Container::OnExit, this)));
  return {};
}

Variables Container::NodeVariables() const {
  std::vector<std::string> application_folders;
  std::vector<std::string> user_folders;
  for (const Lease& folder : owner_.folders) application_folders.push_back(*folder);
  for (const fs::path& root : node_.settings.local_folders) {
    user_folders.push_back(root / UserFolder(owner_.user) / "");
  }
  Variables variables = {
      {"CONTAINER_ID", id_.ToString()},
      {"HADOOP_TOKEN_FILE_LOCATION", *work_folder_ / kTokensFile},
      {"HOME", node_.settings.environment.home},
      {"LOCAL_DIRS", Join(application_folders, ",")},
      {"LOCAL_USER_DIRS", Join(user_folders, ",")},
      {"LOG_DIRS", log_folder_},
      {"LOGNAME", owner_.user},
      {"NM_HOST", node_.id.host},
      {"NM_HTTP_PORT", std::to_string(node_.settings.http_port)},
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
    const std::string tail = Tail(log_folder_ / name);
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
