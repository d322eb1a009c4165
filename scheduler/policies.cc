// The table of policies, by the names of Hadoop's classes.

#include <map>

#include "common/keys.h"
#include "scheduler/fair/fair_policy.h"
#include "scheduler/policy.h"

namespace heddle::scheduler {
namespace {

using Factory = std::shared_ptr<const Policy> (*)(SettingsReader&, const ResourceTypes&);

// With no scheduler named, jobs go to root.default and sizes are multiples of the minimum, as in
// Hadoop's default set-up.
std::shared_ptr<const Policy> ReadDefaultPolicy(SettingsReader& reader,
                                                const ResourceTypes& types) {
  FairSettings settings = FairSettings::Read(reader, types);
  settings.user_as_default_queue = false;
  settings.round_to_minimum = true;
  return MakeFairPolicy(std::move(settings));
}

std::shared_ptr<const Policy> ReadFairPolicy(SettingsReader& reader, const ResourceTypes& types) {
  return MakeFairPolicy(FairSettings::Read(reader, types));
}

}  // namespace

std::shared_ptr<const Policy> ReadPolicy(SettingsReader& reader, const ResourceTypes& types) {
  static const std::map<std::string_view, Factory> kPolicies = {
      {"", ReadDefaultPolicy},
      {"org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler",
       ReadFairPolicy},
  };
  const std::string name = reader.Get(keys::kSchedulerClass);
  if (const auto policy = kPolicies.find(name); policy != kPolicies.end()) {
    return policy->second(reader, types);
  }
  const std::string problem = fmt::format("Heddle has no '{}'", name);
  if (name.ends_with(".CapacityScheduler") || name.ends_with(".FifoScheduler")) {
    reader.Warn(keys::kSchedulerClass.name, problem + ". Queues will share fairly instead");
  } else {
    reader.Reject(keys::kSchedulerClass.name, problem);
  }
  return ReadDefaultPolicy(reader, types);
}

}  // namespace heddle::scheduler
