#pragma once

#include <array>

#include <absl/container/node_hash_map.h>

#include "common/ids.h"

namespace heddle::cluster {

// Values by container, at addresses that do not change. As entries come and go, a hash table now
// and then stops to rehash. With one table for a large cluster, every call would wait for that.
template <typename Value>
class ContainerTable {
 public:
  // It must not be there.
  Value& Add(const ContainerId& id) {
    ++size_;
    return shards_[ShardOf(id)][id];
  }
  void Erase(const ContainerId& id) { size_ -= shards_[ShardOf(id)].erase(id); }

  // Null if it is not there.
  const Value* Find(const ContainerId& id) const {
    const auto& shard = shards_[ShardOf(id)];
    const auto found = shard.find(id);
    return found == shard.end() ? nullptr : &found->second;
  }
  void Prefetch(const ContainerId& id) const { shards_[ShardOf(id)].prefetch(id); }

  size_t size() const { return size_; }

 private:
  static constexpr size_t kShards = 128;

  // Those that are granted together stay together.
  static size_t ShardOf(const ContainerId& id) {
    return static_cast<size_t>(id.application().number + id.number / 1024) % kShards;
  }

  std::array<absl::node_hash_map<ContainerId, Value>, kShards> shards_;
  size_t size_ = 0;
};

}  // namespace heddle::cluster
