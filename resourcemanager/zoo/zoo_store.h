#pragma once

#include <memory>
#include <set>

#include "resourcemanager/zoo/lease.h"
#include "rpc/store/store.h"

namespace heddle::resourcemanager {

// A store with a node in ZooKeeper for each record, and a copy of them all in memory.
//
// Each write also names its keys in the next of a ring of nodes. By following that ring a standby
// keeps its copy fresh at a cost that goes with the changes, and with no watch on each record. A
// leader follows it too, to learn what became of a write that was not answered.
class ZooStore : public rpc::Store {
 public:
  static constexpr int64_t kRingSize = 1024;

  explicit ZooStore(std::shared_ptr<ZooLease> lease) : lease_(std::move(lease)) {}

  // Brings the copy up to date. It is exact if the lease is held.
  Status CatchUp();

  Result<rpc::Records> ReadAll() override;

  // It needs the lease, and waits for ZooKeeper for as long as that lasts.
  Status Write(const rpc::Writes& writes) override;

  size_t max_record_bytes() const override;

 private:
  using Part = std::vector<const rpc::Writes::value_type*>;

  Status Reload();
  Status Fetch(const std::set<std::string>& keys);
  Status WritePart(const Part& part);
  Status TryToWrite(const Part& part);

  std::shared_ptr<ZooLease> lease_;
  rpc::Records copy_;
  int64_t next_change_ = -1;  // The first that the copy may lack. Negative until it is loaded.
  bool is_in_doubt_ = true;   // The copy may be behind.
};

}  // namespace heddle::resourcemanager
