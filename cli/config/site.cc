#include "cli/config/site.h"

#include <algorithm>
#include <map>
#include <set>

#include <re2/re2.h>

#include "common/keys.h"
#include "nodemanager/node_manager.h"
#include "nodemanager/settings.h"

namespace heddle::cli {
namespace {

Result<SettingsReader> Open(const ConfigOptions& options, std::span<const std::string_view> files) {
  Config config = Config::LoadDespiteFaults(options.folder, files);
  for (const std::string& pair : options.overrides) RETURN_IF_ERROR(config.Override(pair));
  return SettingsReader(std::move(config));
}

// Each message once, by file and line. Those that start with neither come first.
std::vector<std::string> Merge(std::initializer_list<std::span<const std::string>> lists) {
  static const RE2 kPlace(R"(^(/.*?):(\d+): )");
  std::multimap<std::pair<std::string, int>, std::string> placed;
  std::set<std::string_view> seen;
  for (const std::span<const std::string> list : lists) {
    for (const std::string& message : list) {
      std::pair<std::string, int> place;
      RE2::PartialMatch(message, kPlace, &place.first, &place.second);
      if (seen.insert(message).second) placed.emplace(std::move(place), message);
    }
  }
  std::vector<std::string> merged;
  for (auto& [place, message] : placed) merged.push_back(std::move(message));
  return merged;
}

// The site file that cannot be read may be the one that chooses the Fair Scheduler.
std::vector<std::string> ErrorsIfFair(Config config) {
  std::ignore = config.Override(
      fmt::format("{}=org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler",
                  keys::kSchedulerClass.name));
  SettingsReader reader(std::move(config));
  resourcemanager::Check(reader);
  return reader.errors();
}

// A key that either daemon reads is in use, unless the other misses it by its being misplaced.
void AddFindings(const SettingsReader& reader, const SettingsReader& other,
                 std::vector<audit::Finding>& findings) {
  std::set<std::pair<std::string, std::string>> seen;
  for (const auto& [entry, verdict] : findings) seen.emplace(entry.origin, entry.written_name);
  for (audit::Finding& finding : audit::Audit(reader)) {
    const Config::Entry& entry = finding.entry;
    const bool excused = finding.verdict.kind != audit::Kind::kMisplaced &&
                         other.WasRead(entry.written_name) &&
                         other.config().Find(entry.written_name)->origin == entry.origin;
    if (!excused && !seen.contains({entry.origin, entry.written_name})) {
      findings.push_back(std::move(finding));
    }
  }
}

}  // namespace

Result<Site> Site::Read(const ConfigOptions& options) {
  ASSIGN_OR_RETURN(SettingsReader manager, Open(options, resourcemanager::kSiteFiles));
  ASSIGN_OR_RETURN(SettingsReader node, Open(options, nodemanager::kSiteFiles));
  const bool scheduler_is_known = manager.config().errors().empty() ||
                                  manager.config().Find(keys::kSchedulerClass.name) != nullptr;
  std::vector<std::string> fair_errors;
  if (!scheduler_is_known) fair_errors = ErrorsIfFair(manager.config());

  Site site{std::move(manager), std::move(node)};
  site.outline = resourcemanager::Check(site.manager);
  if (!site.manager.errors().empty()) site.outline.reset();
  nodemanager::Settings::Read(site.node);

  AddFindings(site.manager, site.node, site.findings);
  AddFindings(site.node, site.manager, site.findings);
  std::vector<std::string> unread_queues;
  if (scheduler_is_known) unread_queues = audit::WarnOfUnreadQueues(site.manager.config());
  site.errors = Merge({site.manager.errors(), fair_errors, site.node.errors()});
  site.warnings = Merge({unread_queues, site.manager.warnings(), site.node.warnings()});
  std::ranges::move(audit::Warnings(site.findings), std::back_inserter(site.warnings));
  return site;
}

}  // namespace heddle::cli
