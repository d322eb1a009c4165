#pragma once

#include <string>
#include <vector>

#include "scheduler/policy.h"

namespace heddle::scheduler {

// The Capacity Scheduler's rules for placing an application, in the old form or as JSON.
class Mappings {
 public:
  struct Rule {
    enum class Subject { kUser, kGroup, kName };
    enum class Action { kSkip, kPlace, kPlaceInDefault, kSetDefault, kReject };

    Subject subject = Subject::kUser;
    std::string match;  // "*" matches all.
    Action action = Action::kPlace;
    std::string path;  // Its parts may be variables, such as %user.
    bool create = true;
    Action fallback = Action::kSkip;  // If `path` turns out to be no leaf queue.
  };

  static Mappings Read(SettingsReader& reader);

  // Rejects the rules that could never place anything in `queues`.
  void Check(const QueueTree& queues, SettingsReader& reader) const;

  Result<std::string> Place(const Policy::Applicant& applicant, const QueueTree& queues) const;

  bool empty() const { return rules_.empty(); }

 private:
  std::vector<Rule> rules_;
  std::string key_;         // That the rules came from.
  bool overrides_ = false;  // They apply even to an application that names a queue.
};

}  // namespace heddle::scheduler
