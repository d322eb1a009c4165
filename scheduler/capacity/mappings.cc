#include "scheduler/capacity/mappings.h"

#include <algorithm>

#include "common/text.h"
#include "scheduler/capacity/json_mappings.h"
#include "scheduler/keys.h"
#include "scheduler/queues/queue_tree.h"

namespace heddle::scheduler {
namespace {

using Rule = Mappings::Rule;
using Action = Rule::Action;
using Subject = Rule::Subject;

constexpr std::string_view kDefault = "default";

Result<Rule> ParseOldRule(const std::string& text, bool by_name) {
  const std::vector<std::string> parts = Split(text, ':');
  Rule rule{.subject = Subject::kName, .fallback = Action::kPlaceInDefault};
  if (by_name ? parts.size() != 2 : parts.size() != 3 || (parts[0] != "u" && parts[0] != "g")) {
    return Error(Code::kInvalid, "'{}' is not like {}", text,
                 by_name ? "NAME:QUEUE" : "u:USER:QUEUE or g:GROUP:QUEUE");
  }
  if (!by_name) rule.subject = parts[0] == "u" ? Subject::kUser : Subject::kGroup;
  rule.match = parts[parts.size() - 2];
  if (rule.match == (by_name ? "%application" : "%user")) rule.match.assign(1, '*');
  rule.path = parts.back();
  return rule;
}

bool Matches(const Rule& rule, const Policy::Applicant& applicant) {
  if (rule.subject == Subject::kGroup) return std::ranges::count(applicant.user.groups, rule.match);
  return rule.match == "*" ||
         rule.match == (rule.subject == Subject::kUser ? applicant.user.name : applicant.name);
}

// The full path of a leaf queue that exists or, with `create`, can be made.
Result<std::string> Resolve(const std::string& name, bool create, const QueueTree& queues) {
  ASSIGN_OR_RETURN(std::string path, queues.Expand(name));
  const std::string first = name.substr(0, name.find('.'));
  if (queues.At(path) == nullptr && (!create || first == name || queues.Find(first) == nullptr)) {
    return Error(Code::kInvalid, "The queue {} does not exist", Truncate(name, 200));
  }
  RETURN_IF_ERROR(queues.CheckLeaf(path));
  return path;
}

// The values of the variables, for one application.
class Variables {
 public:
  Variables(const Policy::Applicant& applicant, std::string_view queue, const QueueTree& queues)
      : groups_(applicant.user.groups),
        queues_(queues),
        values_{{"%user", AsQueueName(applicant.user.name)},
                {"%specified", queue == kDefault ? "" : std::string(queue)},
                {"%application", std::string(applicant.name)},
                {"%primary_group", groups_.empty() ? "" : AsQueueName(groups_[0])},
                {"%default", "root.default"}} {}

  void SetDefault(const std::string& pattern) { values_["%default"] = Fill(pattern); }

  std::string Fill(const std::string& pattern) const {
    std::vector<std::string> parts;
    for (const std::string& part : Split(pattern, '.')) {
      const auto value = values_.find(part);
      parts.push_back(part == "%secondary_group" ? SecondaryGroup(parts)
                      : value == values_.end()   ? part
                                                 : value->second);
    }
    return Join(parts, ".");
  }

 private:
  // The first that has a queue beneath `parts`.
  std::string SecondaryGroup(std::vector<std::string> parts) const {
    parts.emplace_back();
    for (size_t i = 1; i < groups_.size(); ++i) {
      parts.back() = AsQueueName(groups_[i]);
      if (queues_.Find(Join(parts, ".")) != nullptr) return parts.back();
    }
    return "";
  }

  const std::vector<std::string>& groups_;
  const QueueTree& queues_;
  std::map<std::string, std::string> values_;
};

// A queue that is named, not mapped, goes by its full path or its last name. A path that starts
// half-way is good only for queues that are made on demand.
Result<std::string> PlaceAsNamed(const std::string& name, const QueueTree& queues) {
  ASSIGN_OR_RETURN(std::string path, Resolve(name, true, queues));
  const Queue* parent = queues.At(path.substr(0, path.rfind('.')));
  if (parent != nullptr && parent->spec->rations_guarantees) {
    return Error(Code::kInvalid, "Only a mapping rule can place an application in {}", path);
  }
  const Queue* queue = queues.At(path);
  if (queue != nullptr && queue->origin == Queue::Origin::kDeclared && name != path &&
      name != queue->name) {
    return Error(Code::kInvalid, "The queue {} does not exist. Did you mean {}?", name, path);
  }
  return path;
}

}  // namespace

Mappings Mappings::Read(SettingsReader& reader) {
  Mappings mappings;
  mappings.overrides_ = reader.Get(keys::kMappingsOverride);
  const std::string format = reader.Get(keys::kMappingFormat);
  if (format == "json") {
    mappings.rules_ = ReadJsonMappings(reader, mappings.key_);
    return mappings;
  }
  if (format != "legacy") reader.Reject(keys::kMappingFormat.name, "it must be legacy or json");
  for (const ListKey* key : {&keys::kMappings, &keys::kNameMappings}) {
    for (const std::string& text : reader.Get(*key)) {
      const Result<Rule> rule = ParseOldRule(text, key == &keys::kNameMappings);
      if (rule.ok()) mappings.rules_.push_back(*rule);
      if (!rule.ok()) reader.Reject(key->name, rule.status().message());
      if (mappings.key_.empty()) mappings.key_ = key->name;
    }
  }
  return mappings;
}

void Mappings::Check(const QueueTree& queues, SettingsReader& reader) const {
  for (const Rule& rule : rules_) {
    if (rule.action != Action::kPlace || rule.path.starts_with('%')) continue;
    Status status;
    if (const size_t variable = rule.path.find(".%"); variable == std::string::npos) {
      status = Resolve(rule.path, true, queues).status();
    } else {
      const std::string fixed = rule.path.substr(0, variable);
      const Queue* parent = queues.Find(fixed);
      if (parent == nullptr || !parent->spec->is_parent) {
        status = Resolve(fixed + ".leaf", true, queues).status();
        if (!status.ok()) status = Error(Code::kInvalid, "{} is not a parent queue", fixed);
      }
    }
    if (!status.ok()) reader.Reject(key_, status.In("the rule for " + rule.path).message());
  }
}

Result<std::string> Mappings::Place(const Policy::Applicant& applicant,
                                    const QueueTree& queues) const {
  const std::string asked(Trim(applicant.queue).empty() ? kDefault : Trim(applicant.queue));
  if (rules_.empty() || (asked != kDefault && !overrides_)) return PlaceAsNamed(asked, queues);
  Variables variables(applicant, asked, queues);
  for (const Rule& rule : rules_) {
    if (!Matches(rule, applicant)) continue;
    Action action = rule.action;
    if (action == Action::kPlace) {
      Result<std::string> path = Resolve(variables.Fill(rule.path), rule.create, queues);
      if (path.ok()) return path;
      action = rule.fallback;
    }
    if (action == Action::kSetDefault) variables.SetDefault(rule.path);
    if (action == Action::kPlaceInDefault)
      return Resolve(variables.Fill("%default"), false, queues);
    if (action == Action::kReject) {
      return Error(Code::kInvalid, "Rule {} of {} rejects the application",
                   &rule - rules_.data() + 1, key_);
    }
  }
  return PlaceAsNamed(asked, queues);
}

}  // namespace heddle::scheduler
