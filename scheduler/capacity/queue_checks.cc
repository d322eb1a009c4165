#include "scheduler/capacity/queue_checks.h"

#include <cmath>

#include "common/text.h"
#include "scheduler/keys.h"

namespace heddle::scheduler {
namespace {

using Unit = Quota::Unit;

constexpr double kTolerance = 0.0005;

void CheckLabel(const QueueSpec& parent, const std::string& label, const QueueKeys& keys) {
  const bool is_root = keys.subject() == "root";
  const Allotment& own = parent.AllotmentOf(label);
  const Quota::Part& own_part = own.guarantee.parts[0];
  const std::string where = label.empty() ? "" : " for the label " + label;
  const auto reject = [&](const std::string& why) { keys.Reject(keys::kQueueChildren, why); };

  std::set<Unit> units;
  double sum = 0;
  std::vector<std::string> terms;
  for (const QueueSpec::Pointer& child : parent.children) {
    const Allotment& allotment = child->AllotmentOf(label);
    const auto [unit, value] = allotment.guarantee.parts[0];
    if (value > 0 || unit == Unit::kWeight) units.insert(unit);
    sum += value;
    if (terms.size() < 20) terms.push_back(fmt::format("{} {:g}", child->name, 100 * value));
    const Quota::Part& most = allotment.maximum.value.parts[0];
    const Quota::Part& own_most = own.maximum.value.parts[0];
    if (most.unit == Unit::kAbsolute && own_most.unit == most.unit && most.value > own_most.value) {
      reject(fmt::format("the maximum of {}{} is above its parent's", child->name, where));
    }
  }
  const bool absolute = units.contains(Unit::kAbsolute);
  if (units.size() > 1) {
    reject(fmt::format("these queues mix percentages, weights and amounts{}, which needs {}=false",
                       where, keys::kLegacyQueueMode.name));
  } else if (!is_root && !units.empty() && absolute != (own_part.unit == Unit::kAbsolute)) {
    reject(fmt::format("a queue and its children must all give amounts{}, or none of them", where));
  } else if (absolute) {
    if (is_root || sum <= own_part.value) return;
    reject(fmt::format("these queues have {:.0f} MB{}, but their parent has {:.0f} MB", sum, where,
                       own_part.value));
  } else if (!units.contains(Unit::kWeight) && std::abs(sum - 1) > kTolerance) {
    const bool has_none = !is_root && (own_part.unit != Unit::kFraction || own_part.value == 0);
    if (sum == 0 && (has_none || !label.empty() || keys.Get(keys::kQueueZeroSum, false))) return;
    reject(fmt::format("their capacities{} add up to {:g}, not to 100: {}", where, 100 * sum,
                       Join(terms, ", ")));
  }
}

}  // namespace

Quota::Unit UnitOf(const QueueSpec& queue) { return queue.AllotmentOf("").guarantee.parts[0].unit; }

void CheckCapacities(const QueueSpec& parent, const QueueKeys& keys, bool may_mix_units) {
  if (may_mix_units || parent.children.empty()) return;
  std::set<std::string> labels = {""};
  for (const QueueSpec::Pointer& child : parent.children) {
    for (const auto& [label, allotment] : child->allotments) {
      if (keys.subject() == "root" || parent.allotments.contains(label)) labels.insert(label);
    }
  }
  for (const std::string& label : labels) CheckLabel(parent, label, keys);
}

void ShareOutApplications(QueueSpec& leaf, double part, const Limit<int>& in_all) {
  if (leaf.max_applications.value < 0) {
    leaf.max_applications = {static_cast<int>(in_all.value * part + 1e-6),
                             fmt::format("its {:g}% of {}", 100 * part, in_all.setting)};
  }
  const UserLimits& users = *leaf.user_limits;
  const double user_part = users.factor.value * users.least_fraction.value;
  if (user_part < 0 || user_part >= 1) return;
  leaf.max_applications_per_user = {
      static_cast<int>(leaf.max_applications.value * user_part + 1e-6),
      fmt::format("{}, with {} and {}", leaf.max_applications.setting, users.least_fraction.setting,
                  users.factor.setting)};
}

}  // namespace heddle::scheduler
