#pragma once

#include <deque>
#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "nodemanager/settings.h"
#include "rpc/net/event_loop.h"
#include "rpc/net/worker_pool.h"

namespace heddle::nodemanager {

// Keeps checking the node's disks, and runs the site's health scripts. It belongs to the main loop,
// which must not run again once it is destroyed.
class Health {
 public:
  // It has checked the disks when this returns. `on_change` hears when sickness() changes.
  Health(const Settings& settings, std::function<void()> on_change);
  ~Health() { stop_.request_stop(); }

  // Why the node should get no work. Empty if it should.
  const std::string& sickness() const { return sickness_; }
  // For one of the local or log folders.
  bool IsUsable(const fs::path& folder) const { return !disk_faults_.contains(Normal(folder)); }

  // Without waiting for the next round.
  void CheckDisks();

 private:
  using Faults = std::map<fs::path, std::string>;

  static fs::path Normal(const fs::path& folder) { return folder / ""; }
  Faults FindDiskFaults(const Faults& earlier) const;
  void OnDisksChecked(Faults faults);
  void RunScript(size_t index);
  std::string Diagnose() const;
  void Update();

  const Settings& settings_;
  const HealthRules& rules_;
  std::function<void()> on_change_;
  Faults disk_faults_;
  bool is_checking_ = false;
  std::vector<std::string> script_faults_;
  std::string sickness_;
  rpc::Timer disk_timer_;
  std::deque<rpc::Timer> script_timers_;
  std::stop_source stop_;
  rpc::WorkerPool workers_;
};

}  // namespace heddle::nodemanager
