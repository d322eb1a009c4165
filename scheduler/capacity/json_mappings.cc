#include "scheduler/capacity/json_mappings.h"

#include <nlohmann/json.hpp>

#include "common/text.h"
#include "scheduler/keys.h"

namespace heddle::scheduler {
namespace {

using Rule = Mappings::Rule;
using Action = Rule::Action;
using Json = nlohmann::json;

constexpr size_t kMaxFileBytes = 64 << 20;

template <typename Value>
Result<Value> Choose(const Json& rule, const char* field,
                     const std::map<std::string, Value>& choices, const char* otherwise = "") {
  const auto choice = choices.find(rule.value(field, otherwise));
  if (choice != choices.end()) return choice->second;
  std::vector<std::string> names;
  for (const auto& [name, value] : choices) names.push_back(name);
  return Error(Code::kInvalid, "\"{}\" must be one of {}", field, Join(names, ", "));
}

Result<Rule> ParseRule(const Json& json) {
  // What each policy does, and where beneath the parent queue.
  static const std::map<std::string, std::pair<Action, std::string>> kPolicies = {
      {"specified", {Action::kPlace, "%specified"}},
      {"user", {Action::kPlace, "%user"}},
      {"applicationName", {Action::kPlace, "%application"}},
      {"primaryGroup", {Action::kPlace, "%primary_group"}},
      {"primaryGroupUser", {Action::kPlace, "%primary_group.%user"}},
      {"secondaryGroup", {Action::kPlace, "%secondary_group"}},
      {"secondaryGroupUser", {Action::kPlace, "%secondary_group.%user"}},
      {"custom", {Action::kPlace, ""}},
      {"defaultQueue", {Action::kPlaceInDefault, ""}},
      {"setDefaultQueue", {Action::kSetDefault, ""}},
      {"reject", {Action::kReject, ""}}};
  Rule rule{.match = json.value("matches", ""), .create = json.value("create", true)};
  ASSIGN_OR_RETURN(rule.subject, Choose<Rule::Subject>(json, "type",
                                                       {{"user", Rule::Subject::kUser},
                                                        {"group", Rule::Subject::kGroup},
                                                        {"application", Rule::Subject::kName}}));
  ASSIGN_OR_RETURN(std::tie(rule.action, rule.path), Choose(json, "policy", kPolicies));
  ASSIGN_OR_RETURN(rule.fallback, Choose<Action>(json, "fallbackResult",
                                                 {{"skip", Action::kSkip},
                                                  {"reject", Action::kReject},
                                                  {"placeDefault", Action::kPlaceInDefault}},
                                                 "skip"));
  if (rule.match.empty() || (rule.match == "*" && rule.subject == Rule::Subject::kGroup)) {
    return Status(Code::kInvalid, R"("matches" must be a name or, except for groups, "*")");
  }
  const std::string parent = json.value("parentQueue", "");
  if (rule.path.empty() && (rule.action == Action::kPlace || rule.action == Action::kSetDefault)) {
    const char* field = rule.action == Action::kPlace ? "customPlacement" : "value";
    rule.path = json.value(field, "");
    if (rule.path.empty()) return Error(Code::kInvalid, "its policy needs a \"{}\"", field);
  } else if (!parent.empty() && rule.path != "%specified") {
    rule.path = parent + "." + rule.path;
  }
  return rule;
}

Result<std::string> ReadText(const fs::path& path) {
  ASSIGN_OR_RETURN(const OpenedFile file, OpenRegularFile(fs::weakly_canonical(path)));
  return ReadAt(file.fd, 0, std::min<size_t>(file.size, kMaxFileBytes));
}

}  // namespace

std::vector<Rule> ReadJsonMappings(SettingsReader& reader, std::string& key) {
  key = keys::kMappingJson.name;
  Result<std::string> text = reader.Get(keys::kMappingJson);
  if (text->empty()) {
    const std::string file = reader.Get(keys::kMappingJsonFile);
    if (file.empty()) {
      reader.Warn(keys::kMappingFormat.name, fmt::format("there are no rules in {}", key));
      return {};
    }
    key = keys::kMappingJsonFile.name;
    text = ReadText(reader.config().folder() / file);
    if (!text.ok()) return reader.Check<std::vector<Rule>>(key, text.status());
  }
  std::vector<Rule> rules;
  try {
    int number = 0;
    const Json document = Json::parse(*text);
    for (const Json& each : document.at("rules")) {
      const Result<Rule> rule = ParseRule(each);
      ++number;
      if (rule.ok()) rules.push_back(*rule);
      if (!rule.ok())
        reader.Reject(key, rule.status().In(fmt::format("rule {}", number)).message());
    }
  } catch (const Json::exception& error) {
    const std::string what = error.what();
    reader.Reject(key, what.substr(what.find("] ") + 2));
  }
  return rules;
}

}  // namespace heddle::scheduler
