// The table of policies, by the names of Hadoop's classes, and what they all use.

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "common/text.h"
#include "scheduler/capacity/capacity_policy.h"
#include "scheduler/fair/fair_policy.h"
#include "scheduler/fifo_policy.h"
#include "scheduler/keys.h"
#include "scheduler/policy.h"

namespace heddle::scheduler {
namespace {

std::string Describe(const Quota& quota, const ResourceTypes& types) {
  std::vector<std::string> parts;
  for (int type = 0; type < types.size(); ++type) {
    const auto [unit, value] = quota.parts[type];
    const std::string name = type == 0 ? "memory" : types[type].name;
    if (unit == Quota::Unit::kAbsolute) {
      parts.push_back(fmt::format("{:.0f} {}", value,
                                  type == 0                 ? "MB"
                                  : type == 1 && value == 1 ? "vcore"
                                                            : name));
    } else if (unit != Quota::Unit::kUnset) {
      std::string amount = unit == Quota::Unit::kWeight ? fmt::format("{:g}w", value)
                                                        : fmt::format("{:g}%", 100 * value);
      if (quota.parts == Quota::Uniform(unit, value).parts) return amount;
      parts.push_back(fmt::format("{} of {}", amount, name));
    }
  }
  return Join(parts, " and ");
}

std::vector<std::string> DescribeShares(const QueueSpec& spec, const ResourceTypes& types) {
  std::vector<std::string> parts;
  if (spec.weight) parts.push_back(fmt::format("weight {:g}", *spec.weight));
  for (const auto& [label, allotment] : spec.allotments) {
    const std::string where = label.empty() ? "" : " on " + label;
    for (const auto& [word, quota] : {std::pair("guarantee", &allotment.guarantee),
                                      std::pair("maximum", &allotment.maximum.value)}) {
      const std::string amount = Describe(*quota, types);
      if (!amount.empty()) parts.push_back(fmt::format("{} {}{}", word, amount, where));
    }
    if (allotment.master_share) {
      parts.push_back(fmt::format("AM share {:g}{}", allotment.master_share->value, where));
    }
  }
  return parts;
}

}  // namespace

std::shared_ptr<const Policy> ReadPolicy(SettingsReader& reader, const ResourceTypes& types) {
  using Factory = std::shared_ptr<const Policy> (*)(SettingsReader&, const ResourceTypes&);
  static const std::map<std::string, Factory> kPolicies = {
      {"capacity.CapacityScheduler", ReadCapacityPolicy},
      {"fair.FairScheduler", ReadFairPolicy},
      {"fifo.FifoScheduler", ReadFifoPolicy},
  };
  constexpr std::string_view kPackage = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.";
  const std::string name = reader.Get(keys::kSchedulerClass);
  if (name.empty()) return ReadCapacityPolicy(reader, types);
  std::vector<std::string> known;
  for (const auto& [suffix, read] : kPolicies) {
    if (name == known.emplace_back(fmt::format("{}{}", kPackage, suffix)))
      return read(reader, types);
  }
  reader.Reject(keys::kSchedulerClass.name,
                fmt::format("'{}' is none of {}", name, Join(known, ", ")));
  return ReadFifoPolicy(reader, types);
}

std::optional<Limit<double>> ReadStaticShare(SettingsReader& reader, double hadoops_default) {
  const std::optional<double> share = reader.GetIfSet(keys::kStaticShare);
  if (ToLower(reader.Get(keys::kAdmissionPolicy)) == "static") {
    return Limit<double>{share.value_or(hadoops_default), std::string(keys::kStaticShare.name)};
  }
  if (share) reader.Warn(keys::kStaticShare.name, "it has no effect, as the policy is not static");
  return std::nullopt;
}

std::string AsQueueName(std::string_view name) {
  return absl::StrReplaceAll(std::string(Trim(name)), {{".", "_dot_"}});
}

std::string Summarize(const QueueSpec& spec, const ResourceTypes& types) {
  std::vector<std::string> parts = DescribeShares(spec, types);
  if (spec.max_running.value != kNoLimit) {
    parts.push_back(fmt::format("runs {} at most", spec.max_running.value));
  }
  if (!spec.is_parent && spec.user_limits && spec.user_limits->factor.value >= 0) {
    parts.push_back(fmt::format("user limit factor {:g}", spec.user_limits->factor.value));
  }
  if (spec.user_limits && spec.user_limits->least_fraction.value < 1) {
    parts.push_back(
        fmt::format("{:g}% or more for each user", 100 * spec.user_limits->least_fraction.value));
  }
  if (spec.max_lifetime)
    parts.push_back(fmt::format("lifetime {} s", *spec.max_lifetime / std::chrono::seconds(1)));
  if (!spec.is_parent) {
    parts.emplace_back(spec.ordering == Ordering::kFifo     ? "fifo"
                       : spec.dominant && !spec.user_limits ? "drf"
                                                            : "fair");
  }
  if (spec.leaf_template != nullptr) parts.emplace_back("makes queues on demand");
  if (spec.stopped_by) parts.emplace_back("stopped");
  return Join(parts, ", ");
}

}  // namespace heddle::scheduler
