#include "scheduler/fair/placement_rules.h"

#include <algorithm>

#include "common/keys.h"
#include "common/text.h"
#include "scheduler/queues/queue_tree.h"

namespace heddle::scheduler {
namespace {

using Kind = PlacementRule::Kind;
using Path = std::optional<std::string>;

std::string FromRoot(std::string_view name) {
  return fmt::format("{}{}", name == "root" || name.starts_with("root.") ? "" : "root.", name);
}

Result<PlacementRule> ReadRule(const XmlElement& element, bool is_nested) {
  static const std::map<std::string, Kind> kKinds = {
      {"specified", Kind::kSpecified},
      {"user", Kind::kUser},
      {"nestedUserQueue", Kind::kUser},
      {"primaryGroup", Kind::kPrimaryGroup},
      {"secondaryGroupExistingQueue", Kind::kSecondaryGroup},
      {"default", Kind::kDefault},
      {"reject", Kind::kReject}};
  const std::string name(Trim(element.Attribute("name").value_or("")));
  const auto fault = [&](std::string_view why) {
    return Error(Code::kInvalid, "{}: the rule '{}' {}", element.origin, name, why);
  };
  const auto kind = kKinds.find(name);
  if (kind == kKinds.end()) {
    return fault(
        "is not specified, user, primaryGroup, secondaryGroupExistingQueue, "
        "nestedUserQueue, default or reject");
  }
  PlacementRule rule{.kind = kind->second, .setting = Cite("the rule " + name, element.origin)};
  const std::string create(Trim(element.Attribute("create").value_or("")));
  const Result<bool> creates = create.empty() ? true : BoolKey::Parse(create);
  if (!creates.ok()) return fault(R"(needs create="true" or create="false")");
  rule.create = *creates;
  if (const std::string queue(Trim(element.Attribute("queue").value_or(""))); !queue.empty()) {
    rule.queue = FromRoot(queue);
  }
  for (const XmlElement& child : element.children) {
    if (ToLower(child.name) != "rule") continue;
    ASSIGN_OR_RETURN(PlacementRule parent, ReadRule(child, true));
    rule.parent = {std::move(parent)};
  }
  if (is_nested && (name == "reject" || name == "nestedUserQueue"))
    return fault("cannot be nested");
  if (name == "nestedUserQueue" && rule.parent.empty()) return fault("needs a rule inside it");
  const bool names_own_path = rule.kind == Kind::kSpecified || rule.kind >= Kind::kDefault;
  if (names_own_path && !rule.parent.empty()) return fault("can have no rule inside it");
  return rule;
}

bool AlwaysApplies(const PlacementRule& rule) {
  if (rule.kind == Kind::kSpecified || rule.kind == Kind::kSecondaryGroup) return false;
  return rule.kind == Kind::kReject ||
         (rule.create && std::ranges::all_of(rule.parent, AlwaysApplies));
}

// Nothing if the rule does not apply.
Result<Path> Apply(const PlacementRule& rule, const Policy::Applicant& applicant,
                   const QueueTree& queues) {
  const User& user = applicant.user;
  const auto is_declared = [&](const std::string& path) {
    const Queue* queue = queues.At(path);
    return queue != nullptr && queue->origin == Queue::Origin::kDeclared;
  };
  std::string parent = "root";
  if (!rule.parent.empty()) {
    ASSIGN_OR_RETURN(const Path path, Apply(rule.parent[0], applicant, queues));
    const Queue* queue = path ? queues.At(*path) : nullptr;
    if (!path || (queue != nullptr && !queue->spec->is_parent)) return Path();
    parent = *path;
  }
  const auto child = [&](const std::string& name) { return parent + "." + AsQueueName(name); };
  std::string path = rule.queue;
  switch (rule.kind) {
    case Kind::kSpecified: {
      const std::string_view name = Trim(applicant.queue);
      if (name.empty() || name == "default") return Path();
      path = FromRoot(name);
      break;
    }
    case Kind::kUser:
      path = child(user.name);
      break;
    case Kind::kPrimaryGroup:
      if (user.groups.empty()) {
        return Error(Code::kInvalid, "The user {} has no group, which {} needs", user.name,
                     rule.setting);
      }
      path = child(user.groups[0]);
      break;
    case Kind::kSecondaryGroup:
      for (const std::string& group : user.groups) {
        if (is_declared(child(group))) return Path(child(group));
      }
      return Path();
    case Kind::kDefault:
      break;
    case Kind::kReject:
      return Error(Code::kInvalid, "The queue '{}' is not one that {} may be placed in: {} applies",
                   Truncate(applicant.queue, 100), user.name, rule.setting);
  }
  return rule.create || is_declared(path) ? Path(path) : Path();
}

}  // namespace

std::vector<PlacementRule> ReadPlacementRules(const XmlElement* element, SettingsReader& reader) {
  std::vector<PlacementRule> rules;
  bool has_faults = false;
  for (const XmlElement& child :
       element == nullptr ? std::span<const XmlElement>() : std::span(element->children)) {
    if (ToLower(child.name) != "rule") {
      reader.AddWarning(fmt::format("{}: <{}> is not a <rule>", child.origin, child.name));
    } else if (Result<PlacementRule> rule = ReadRule(child, false); !rule.ok()) {
      reader.AddError(rule.status().message());
      has_faults = true;
    } else if (!rules.empty() && AlwaysApplies(rules.back())) {
      // A nested rule can still pass, if its parent turns out to be a leaf.
      reader.AddWarning(fmt::format("{}: this rule is seldom or never reached, as {} comes first",
                                    child.origin, rules.back().setting));
      rules.push_back(std::move(*rule));
    } else {
      rules.push_back(std::move(*rule));
    }
  }
  if (!has_faults && !rules.empty() && std::ranges::none_of(rules, AlwaysApplies)) {
    reader.AddError(element->origin +
                    ": an application could get past the last rule. End with <rule "
                    "name=\"default\"/> or <rule name=\"reject\"/>");
  }
  if (!rules.empty()) return rules;

  const bool create = reader.Get(keys::kUndeclaredQueues);
  rules.push_back({Kind::kSpecified, create});
  if (reader.Get(keys::kUserAsDefaultQueue)) rules.push_back({Kind::kUser, create});
  rules.push_back({Kind::kDefault});
  return rules;
}

Result<std::string> PlaceByRules(const std::vector<PlacementRule>& rules,
                                 const Policy::Applicant& applicant, const QueueTree& queues) {
  for (const PlacementRule& rule : rules) {
    ASSIGN_OR_RETURN(const Path path, Apply(rule, applicant, queues));
    if (path) return *path;
  }
  return Error(Code::kInvalid, "No placement rule has a queue for the user {}",
               applicant.user.name);
}

}  // namespace heddle::scheduler
