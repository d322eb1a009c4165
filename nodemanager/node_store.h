#pragma once

#include <memory>
#include <string>
#include <vector>

#include "nodemanager/settings.h"
#include "nodemanager/users/rights.h"
#include "proto/heddle/node_store.pb.h"
#include "rpc/store/store.h"

namespace heddle::nodemanager {

kept::Rights Encode(const Rights& rights);
// A blank one is the daemon's own.
Rights Decode(const kept::Rights& wire);

// What a NodeManager keeps for its next start. No container outlives the machine, so writes are not
// synced, and are quick enough for the main loop. As it is made, it keeps nothing.
class NodeStore {
 public:
  static constexpr int kVersion = 1;

  struct Contents {
    kept::Header header;
    std::vector<kept::Application> applications;
    std::vector<kept::Container> containers;
    std::vector<kept::Copy> copies;
  };

  // With another `boot_id` only the ports come back: cached files were not synced either. Fails if
  // the store is damaged or of a later version, and then leaves it as it is.
  Result<Contents> Open(const fs::path& folder, std::string boot_id);

  // Later changes are ignored, so what the daemon drops as it exits is there at its next start.
  void Close() { store_.reset(); }

  // Each adds, replaces or removes a record. One that fails is made again with the next.
  Status Put(kept::Header header);
  template <typename Record>
  Status Put(const Record& record) {
    return store_ == nullptr ? Status() : Write(KeyOf(record), record.SerializeAsString());
  }
  template <typename Record>
  void Erase(const Record& record) {
    if (store_ != nullptr) std::ignore = Write(KeyOf(record), std::nullopt);
  }

 private:
  static std::string KeyOf(const kept::Application& application);
  static std::string KeyOf(const kept::Container& container);
  static std::string KeyOf(const kept::Copy& copy);

  Result<Contents> Read(const rpc::Records& records);
  Status Write(std::string key, std::optional<std::string> value);

  std::unique_ptr<rpc::Store> store_;
  std::string boot_id_;
  rpc::Writes unwritten_;
};

}  // namespace heddle::nodemanager
