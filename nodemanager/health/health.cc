#include "nodemanager/health/health.h"

#include <set>

#include <glog/logging.h>

#include "common/text.h"
#include "rpc/shell.h"

namespace heddle::nodemanager {
namespace {

constexpr size_t kMaxReportBytes = 2000;

// As in Hadoop, the status counts for nothing: a broken script must not take a cluster down.
std::string FaultOf(const HealthRules::Script& script, const rpc::CommandResult& result) {
  if (result.timed_out) {
    return fmt::format("its health script {} took over {:g} s", script.command,
                       Seconds(script.timeout));
  }
  const size_t line = ("\n" + result.output).find("\nERROR");
  if (line == std::string::npos) return "";
  return "its health script says " + Truncate(Trim(result.output.substr(line)), kMaxReportBytes);
}

}  // namespace

Health::Health(const Settings& settings, std::function<void()> on_change)
    : settings_(settings),
      rules_(settings.health),
      script_faults_(rules_.scripts.size(),
                     rules_.scripts_come_first ? "its health script has yet to run" : ""),
      script_timers_(rules_.scripts.size()),
      workers_(static_cast<int>(rules_.scripts.size()) + 1) {
  if (rules_.checks_disks) OnDisksChecked(FindDiskFaults({}));
  Update();
  on_change_ = std::move(on_change);
  for (size_t i = 0; i < rules_.scripts.size(); ++i) RunScript(i);
}

Health::Faults Health::FindDiskFaults(const Faults& earlier) const {
  Faults faults;
  for (const auto* folders : {&settings_.local_folders, &settings_.log_folders}) {
    for (const fs::path& folder : *folders) {
      std::string fault = rules_.CheckDisk(folder, !earlier.contains(Normal(folder)));
      if (!fault.empty()) faults[Normal(folder)] = std::move(fault);
    }
  }
  return faults;
}

void Health::CheckDisks() {
  if (!rules_.checks_disks || std::exchange(is_checking_, true)) return;
  workers_.Post([this, earlier = disk_faults_] {
    rpc::EventLoop::Main().Post(
        [this, faults = FindDiskFaults(earlier)] { OnDisksChecked(faults); });
  });
}

void Health::OnDisksChecked(Faults faults) {
  for (const auto& [folder, fault] : faults) {
    LOG_IF(WARNING, IsUsable(folder)) << "A folder is left out: " << fault;
  }
  for (const auto& [folder, fault] : disk_faults_) {
    LOG_IF(INFO, !faults.contains(folder)) << folder.string() << " is in use again";
  }
  disk_faults_ = std::move(faults);
  is_checking_ = false;
  disk_timer_.After(rules_.disk_interval, [this] { CheckDisks(); });
  Update();
}

void Health::RunScript(size_t index) {
  workers_.Post([this, index] {
    const HealthRules::Script& script = rules_.scripts[index];
    std::string fault =
        FaultOf(script, rpc::RunCommand(script.command, script.timeout, stop_.get_token()));
    rpc::EventLoop::Main().Post([this, index, fault = std::move(fault)] {
      script_faults_[index] = fault;
      script_timers_[index].After(rules_.scripts[index].interval,
                                  [this, index] { RunScript(index); });
      Update();
    });
  });
}

std::string Health::Diagnose() const {
  std::set<std::string> causes(script_faults_.begin(), script_faults_.end());
  causes.erase("");
  for (const auto* folders : {&settings_.local_folders, &settings_.log_folders}) {
    std::vector<std::string> faults;
    for (const fs::path& folder : *folders) {
      if (!IsUsable(folder)) faults.push_back(disk_faults_.at(Normal(folder)));
    }
    const auto good = static_cast<double>(folders->size() - faults.size());
    if (good == 0 || good < rules_.min_good_part * static_cast<double>(folders->size())) {
      causes.insert(faults.begin(), faults.end());
    }
  }
  return Join(std::vector(causes.begin(), causes.end()), "; ");
}

void Health::Update() {
  const std::string before = std::exchange(sickness_, Diagnose());
  LOG_IF(WARNING, before.empty() && !sickness_.empty()) << "The node is unhealthy: " << sickness_;
  if (before != sickness_ && on_change_) on_change_();
}

}  // namespace heddle::nodemanager
