#pragma once

#include <map>
#include <memory>
#include <string>

#include <absl/functional/any_invocable.h>

#include "common/settings_reader.h"
#include "rpc/net/worker_pool.h"

namespace heddle::resourcemanager {

// Where the site says that its hosts are. With neither a script nor a table, all are in one rack.
struct Topology {
  static Topology Read(SettingsReader& reader);

  fs::path script;
  std::map<std::string, std::string> table;  // By host or by address.
};

// Finds hosts' racks without holding up the main loop, and remembers them.
class Racks {
 public:
  explicit Racks(Topology topology) : topology_(std::move(topology)) {}

  // `done` runs on the main loop, perhaps at once. It gets /default-rack if the script fails.
  void Find(const std::string& host, absl::AnyInvocable<void(std::string)> done);

 private:
  Result<std::string> LookUp(const std::string& host) const;

  const Topology topology_;
  std::map<std::string, std::string> known_;
  std::unique_ptr<rpc::WorkerPool> workers_;
};

}  // namespace heddle::resourcemanager
