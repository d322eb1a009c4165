#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "common/ids.h"
#include "common/resources.h"
#include "common/time.h"

namespace heddle::scheduler {

inline constexpr std::string_view kAnywhere = "*";

inline bool IsRack(std::string_view location) { return location.starts_with('/'); }

// Names a group of like containers. A container carries it back, so the AM can match it to a task.
struct AskKey {
  auto operator<=>(const AskKey&) const = default;

  int32_t priority = 0;  // Lower goes first.
  int64_t request_id = 0;
  int64_t grows = 0;  // If not zero, the sequence of a Grant that this room is to be added to.
};

// One row, as an AM sends it.
struct Ask {
  AskKey key;
  std::string location{kAnywhere};  // A host, a "host:port", a "/rack" or "*".
  Resources size;
  int32_t count = 0;
  bool relax_locality = true;        // If false, a narrower row must match as well.
  std::optional<std::string> label;  // Unset means the queue's default.
  int pool = 0;                      // The index that `label` has been found to mean.
};

// What one application still wants. The "*" row of a key has the size, the pool and the total. Its
// other rows only steer.
class AskTable {
 public:
  struct Row {
    int32_t count = 0;
    bool relax_locality = true;
  };

  struct Group {
    // Whether it wants more than is being held for it.
    bool is_open() const { return total.count > held; }

    Resources size;
    int pool = 0;
    Row total;
    int32_t held = 0;
    Time waits_since = kNever;  // When it first let a node go by in the hope of a nearer one.
    std::map<std::string, Row, std::less<>> hosts;
    std::map<std::string, Row, std::less<>> racks;
  };

  // The rows that one grant was counted against.
  struct Taken {
    AskKey key;
    Resources size;
    int pool = 0;
    std::string host;  // Empty if no host row matched.
    std::string rack;  // Empty if no rack row matched.
    bool relax_total = true;
    bool relax_rack = true;
  };

  // Replaces the row. Count 0 removes it. Returns false if only the number changed, of a group that
  // was open already: whatever held that back still does.
  bool Set(const Ask& ask);

  // Counts one container of `key` as granted on `node`. The group must want one.
  Taken Take(const AskKey& key, const NodeId& node, const std::string& rack);

  // Undoes Take(), for a container that was lost before the AM heard of it.
  void Restore(const Taken& taken);

  void AddHeld(const AskKey& key, int change);
  void StartWaiting(const AskKey& key, Time now) { wanted_.at(key).waits_since = now; }

  // Those with a total above zero, in the order of service.
  const std::map<AskKey, Group>& wanted() const { return wanted_; }

  // Type by type, the least that any open group of `pool` needs.
  std::optional<Resources> SmallestSize(int pool) const;

  double wanted_memory_mb() const { return wanted_memory_mb_; }
  size_t size_count() const { return open_sizes_.size(); }
  size_t row_count() const { return row_count_; }

 private:
  // How many open groups have one pool and size.
  struct OpenSize {
    std::pair<int, Resources> kind;
    int groups = 0;
  };

  void CountOpen(const std::pair<int, Resources>& kind, int change);

  // Lets `change` edit a group, then files it where it now belongs.
  template <typename Change>
  void Edit(const AskKey& key, Change change);

  std::map<AskKey, Group> wanted_;
  std::map<AskKey, Group> idle_;  // Steering rows that have no total.
  absl::InlinedVector<OpenSize, 1> open_sizes_;
  double wanted_memory_mb_ = 0;
  size_t row_count_ = 0;
};

}  // namespace heddle::scheduler
