// Between the ResourceManager's state and a store's records.

#pragma once

#include <string>
#include <vector>

#include "cluster/stored.h"
#include "common/resource_types.h"
#include "proto/heddle/store.pb.h"
#include "rpc/store/store.h"

namespace heddle::resourcemanager {

inline constexpr int kStoreVersion = 1;

struct StoreContents {
  int64_t epoch = -1;  // Of the latest start. The first has 0.
  cluster::Changes cluster;
  store::Keys keys;
  std::vector<std::string> damaged;  // The records that were left out, each with its fault.
};

// Fails if the store is of a later version, or is not Heddle's.
Result<StoreContents> ReadContents(rpc::Store& store, const ResourceTypes& types);

rpc::Writes EncodeEpoch(int64_t epoch);
rpc::Writes EncodeKeys(const store::Keys& keys);
rpc::Writes EncodeChanges(const cluster::Changes& changes, const ResourceTypes& types,
                          size_t max_record_bytes);

}  // namespace heddle::resourcemanager
