#include "nodemanager/runtime/cgroups.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "common/text.h"
#include "nodemanager/runtime/kernel_files.h"

namespace heddle::nodemanager {
namespace {

constexpr std::string_view kChildPrefix = "heddle-container_";
constexpr const char* kDaemonLeaf = "heddle-daemon";
constexpr int64_t kPeriodUs = 100'000;

// By controller. That of version 2 has a blank one.
std::map<std::string, std::string> ParseMembership(const std::string& text) {
  std::map<std::string, std::string> paths;
  for (const std::string& line : Split(text, '\n')) {
    const size_t first = line.find(':');
    const size_t second = line.find(":/", first + 1);
    if (second == std::string::npos) continue;
    const std::string controllers = line.substr(first + 1, second - first - 1);
    if (controllers.empty()) paths[""] = line.substr(second + 2);
    for (const std::string& name : Split(controllers, ',')) paths[name] = line.substr(second + 2);
  }
  return paths;
}

// Version 2 lets a group have processes or controlled children, but not both. So the daemon must
// be in a leaf. It does not move out of a service's group, where systemd would put its successor.
std::optional<fs::path> Vacate(const fs::path& own) {
  if (own.filename() == kDaemonLeaf) return own.parent_path();
  const std::string self = std::to_string(getpid());
  const bool can_move =
      own.extension() != ".service" && Trim(ReadKernelFile(own / "cgroup.procs")) == self;
  if (can_move && MakeFolder(own / kDaemonLeaf).ok() &&
      WriteFile(own / kDaemonLeaf / "cgroup.procs", self).ok()) {
    return own;
  }
  return std::nullopt;
}

Status Set(const fs::path& folder, const char* name, const auto& value) {
  return folder.empty() ? Status() : WriteFile(folder / name, fmt::format("{}", value));
}

}  // namespace

Cgroup Cgroup::Claim(const fs::path& mounts, const std::string& membership) {
  const std::map<std::string, std::string> paths = ParseMembership(membership);
  Cgroup own;
  own.is_v2_ = paths.contains("") && access((mounts / "cgroup.controllers").c_str(), F_OK) == 0;
  const std::optional<fs::path> unified = own.is_v2_ ? Vacate(mounts / paths.at("")) : std::nullopt;
  for (const auto& [name, folder] :
       {std::pair("memory", &own.memory_), {"cpu", &own.cpu_}, {"pids", &own.pids_}}) {
    if (unified && Set(*unified, "cgroup.subtree_control", fmt::format("+{}", name)).ok()) {
      *folder = *unified;
    } else if (!own.is_v2_ && paths.contains(name)) {
      const fs::path path = mounts / name / paths.at(name);
      if (access(path.c_str(), W_OK) == 0) *folder = path;
    }
  }
  return own;
}

int64_t Cgroup::MemoryLimit(const fs::path& mounts, const std::string& membership) {
  std::map<std::string, std::string> paths = ParseMembership(membership);
  const bool is_v1 = paths.contains("memory");
  int64_t least = INT64_MAX;
  for (fs::path group = paths[is_v1 ? "memory" : ""];; group = group.parent_path()) {
    const fs::path file =
        is_v1 ? mounts / "memory" / group / "memory.limit_in_bytes" : mounts / group / "memory.max";
    least = std::min(least, ParseInt(ReadKernelFile(file)).value_or(least));
    if (group.empty()) return least;
  }
}

Cgroup Cgroup::Child(const std::string& container) const {
  Cgroup child = *this;
  for (fs::path* folder : {&child.memory_, &child.cpu_, &child.pids_}) {
    if (!folder->empty()) *folder /= "heddle-" + container;
  }
  return child;
}

std::set<fs::path> Cgroup::Folders() const {
  std::set<fs::path> folders = {memory_, cpu_, pids_};
  folders.erase(fs::path());
  return folders;
}

Status Cgroup::Limit(const CgroupLimits& limits) const {
  for (const fs::path& folder : Folders()) RETURN_IF_ERROR(MakeFolder(folder));
  if (limits.memory_bytes) {
    RETURN_IF_ERROR(
        Set(memory_, is_v2_ ? "memory.max" : "memory.limit_in_bytes", *limits.memory_bytes));
  }
  // One vcore weighs as much as an ordinary process.
  RETURN_IF_ERROR(is_v2_
                      ? Set(cpu_, "cpu.weight", std::clamp<int64_t>(limits.vcores * 100, 1, 10'000))
                      : Set(cpu_, "cpu.shares", limits.vcores * 1024));
  if (limits.max_cores) {
    const auto quota_us =
        std::max<int64_t>(static_cast<int64_t>(*limits.max_cores * kPeriodUs), 1000);
    RETURN_IF_ERROR(Set(cpu_, is_v2_ ? "cpu.max" : "cpu.cfs_quota_us", quota_us));
  }
  return Set(pids_, "pids.max", limits.max_processes);
}

Result<std::vector<UniqueFd>> Cgroup::OpenDoors() const {
  std::vector<UniqueFd> doors;
  for (const fs::path& folder : Folders()) {
    // To move just its own thread, a process need not wait for a lock over the whole machine.
    ASSIGN_OR_RETURN(UniqueFd door, Open(folder / (is_v2_ ? "cgroup.procs" : "tasks"), O_WRONLY));
    doors.push_back(std::move(door));
  }
  return doors;
}

bool Cgroup::HasRunOut() const {
  return !memory_.empty() &&
         NumberAfter("oom_kill ", ReadKernelFile(memory_ / (is_v2_ ? "memory.events"
                                                                   : "memory.oom_control"))) > 0;
}

void Cgroup::Remove() const {
  for (const fs::path& folder : Folders()) rmdir(folder.c_str());
}

void Cgroup::Sweep() const {
  // A younger one may be another node's, and about to get its process.
  const auto old = fs::file_time_type::clock::now() - std::chrono::minutes(1);
  for (const fs::path& folder : Folders()) {
    for (const std::string& name : ListFolder(folder)) {
      std::error_code error;
      if (name.starts_with(kChildPrefix) && fs::last_write_time(folder / name, error) < old) {
        rmdir((folder / name).c_str());
      }
    }
  }
}

std::string Cgroup::ToString() const {
  const std::set<fs::path> folders = Folders();
  return Join(std::vector<std::string>(folders.begin(), folders.end()), ", ");
}

}  // namespace heddle::nodemanager
