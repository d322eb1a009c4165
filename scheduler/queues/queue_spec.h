// What a scheduler's file says of one queue, in terms that every policy shares. Defaults and
// inheritance have been applied.

#pragma once

#include <array>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/resources.h"
#include "common/time.h"
#include "scheduler/queues/access_list.h"

namespace heddle::scheduler {

// A value that may hold work back, with the name and place of the setting that gave it.
template <typename T>
struct Limit {
  T value;
  std::string setting;
};

// "name (file:line)", without the file's folder.
inline std::string Cite(const std::string& name, const std::string& origin) {
  return name + " (" + origin.substr(origin.rfind('/') + 1) + ")";
}

inline constexpr int kNoLimit = std::numeric_limits<int>::max();

// Type by type: an amount, a fraction of some whole, or a weight among siblings.
struct Quota {
  enum class Unit { kUnset, kAbsolute, kFraction, kWeight };

  struct Part {
    bool operator==(const Part&) const = default;
    Unit unit = Unit::kUnset;
    double value = 0;
  };

  static Quota Uniform(Unit unit, double value) {
    Quota quota;
    quota.parts.fill({unit, value});
    return quota;
  }

  // The types that have neither an amount nor a fraction get `otherwise`.
  Resources Of(const Resources& whole, int64_t otherwise) const {
    Resources amounts;
    for (int type = 0; type < Resources::kMaxTypes; ++type) {
      const auto [unit, value] = parts[type];
      amounts[type] = unit == Unit::kAbsolute   ? Resources::Clamp(value)
                      : unit == Unit::kFraction ? whole.Times(value)[type]
                                                : otherwise;
    }
    return amounts;
  }

  // As a maximum, the whole bounds nothing.
  Quota AsMaximum() const {
    Quota bounds = *this;
    for (Part& part : bounds.parts) {
      if (part.unit == Unit::kFraction && part.value >= 1) part = {};
    }
    return bounds;
  }

  std::array<Part, Resources::kMaxTypes> parts{};
};

// A queue's part of one pool.
struct Allotment {
  Quota guarantee;
  Limit<Quota> maximum;
  std::optional<Limit<double>> master_share;  // Unset if admission alone limits AMs.
};

// Which of a queue's children, or applications, goes first.
enum class Ordering {
  kFair,         // The one below its guarantee, else the one that has least for its weight.
  kFifo,         // By priority, then by age.
  kUtilization,  // The one that has least for its guarantee.
  kPriority,     // The same, but by priority among those on one side of their guarantees.
};

// How the users of a leaf queue share it.
struct UserLimits {
  Limit<double> least_fraction{1};  // Of the queue, for each user, however many are active.
  Limit<double> factor{1};          // Times the guarantee, at most. Negative: no bound.
  std::map<std::string, double, std::less<>> weights;
};

// Who may use which priorities.
struct PriorityRule {
  AccessList who;
  int highest = 0;
  int usual = 0;
};

struct PreemptionSpec {
  bool may_lose = true;        // To other queues.
  bool within = false;         // Its applications may take from each other.
  double share_threshold = 1;  // It is starved below this part of its fair share.
  std::optional<Duration> share_patience;
  std::optional<Duration> guarantee_patience;
};

struct QueueSpec {
  using Pointer = std::shared_ptr<const QueueSpec>;

  const Allotment& AllotmentOf(const std::string& label) const {
    static const Allotment kNone;
    const auto allotment = allotments.find(label);
    return allotment == allotments.end() ? kNone : allotment->second;
  }

  bool MayUse(const std::string& label) const {
    return label.empty() || !labels || labels->contains(label);
  }

  std::string name;
  bool is_parent = false;  // It holds queues, not applications.
  std::vector<Pointer> children;

  std::optional<double> weight;  // Unset if it goes by its guarantee.
  int priority = 0;
  std::map<std::string, Allotment, std::less<>> allotments;  // By label.
  std::optional<std::set<std::string>> labels;               // Unset: all may be used.
  std::string default_label;

  Ordering ordering = Ordering::kFair;
  bool dominant = false;         // Use is measured in the scarcest type, not in memory.
  bool weighs_size = false;      // An application that wants more weighs more.
  bool weighs_priority = false;  // So does one of higher priority.

  Limit<int> max_running{kNoLimit};
  Limit<int> max_applications{kNoLimit};  // Running or not. Past it, submissions are refused.
  Limit<int> max_applications_per_user{kNoLimit};
  std::optional<UserLimits> user_limits;
  Limit<Resources> largest_container{Resources::Unlimited()};
  PreemptionSpec preemption;

  std::optional<std::string> stopped_by;  // A setting.
  AccessList submitters;
  AccessList administrators;
  std::vector<PriorityRule> priority_rules;
  int default_priority = 0;
  std::optional<Duration> default_lifetime;
  std::optional<Duration> max_lifetime;

  // For children that are made on demand.
  Pointer leaf_template;
  Pointer parent_template;
  std::optional<Limit<Quota>> child_maximum;
  Limit<int> max_children{kNoLimit};
  bool rations_guarantees = false;        // Each gets all of its guarantee, oldest first, or none.
  std::optional<Duration> idle_lifespan;  // Of such a child itself.
};

}  // namespace heddle::scheduler
