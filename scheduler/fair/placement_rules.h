// The Fair Scheduler's <queuePlacementPolicy>.

#pragma once

#include <string>
#include <vector>

#include "common/xml.h"
#include "scheduler/policy.h"

namespace heddle::scheduler {

struct PlacementRule {
  enum class Kind { kSpecified, kUser, kPrimaryGroup, kSecondaryGroup, kDefault, kReject };

  Kind kind = Kind::kDefault;
  bool create = true;
  std::string queue = "root.default";  // For kDefault.
  std::vector<PlacementRule> parent;   // At most one, which gives the parent queue.
  std::string setting;
};

// Those of `element`, or if that is null the ones that the site's keys stand for.
std::vector<PlacementRule> ReadPlacementRules(const XmlElement* element, SettingsReader& reader);

// The path that the first rule to apply gives.
Result<std::string> PlaceByRules(const std::vector<PlacementRule>& rules,
                                 const Policy::Applicant& applicant, const QueueTree& queues);

}  // namespace heddle::scheduler
