#include <cstdlib>
#include <nlohmann/json.hpp>

#include "cli/config/commands.h"
#include "cli/config/site.h"
#include "cli/output.h"
#include "common/plural.h"

namespace heddle::cli {
namespace {

using Json = nlohmann::ordered_json;

Json ToJson(const Site& site) {
  const resourcemanager::Outline outline = site.outline.value_or(resourcemanager::Outline());
  Json queues = Json::array();
  for (const auto& [path, is_leaf, summary] : outline.queues) {
    queues.push_back({{"path", path}, {"leaf", is_leaf}, {"summary", summary}});
  }
  Json unused = Json::array();
  for (const auto& [entry, verdict] : site.findings) {
    if (verdict.kind == audit::Kind::kForeign) continue;
    unused.push_back({{"key", entry.written_name},
                      {"origin", entry.origin},
                      {"status", audit::Name(verdict.kind)},
                      {"reason", verdict.reason}});
  }
  return {{"ok", site.errors.empty()},
          {"errors", site.errors},
          {"warnings", site.warnings},
          {"unused_keys", unused},
          {"scheduler", site.outline ? Json(outline.scheduler) : Json()},
          {"queues", queues},
          {"notes", outline.notes}};
}

void PrintParagraph(std::string_view label, const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines)
    text += fmt::format("{}: {}\n", label, Harmless(line, true));
  if (!text.empty()) Print(text + "\n");
}

void PrintOutline(const resourcemanager::Outline& outline) {
  Print(fmt::format("Scheduler: {}\n", outline.scheduler));
  std::vector<std::vector<std::string>> rows = {{"QUEUE", "KIND", "SETTINGS"}};
  for (const auto& [path, is_leaf, summary] : outline.queues) {
    rows.push_back({path, is_leaf ? "leaf" : "parent", summary});
  }
  PrintTable(rows);
  Print("\n");
  PrintParagraph("note", outline.notes);
}

}  // namespace

Result<int> CheckConfig(const ConfigOptions& options) {
  ASSIGN_OR_RETURN(const Site site, Site::Read(options));
  if (options.json) {
    PrintJson(ToJson(site));
  } else {
    PrintParagraph("error", site.errors);
    PrintParagraph("warning", site.warnings);
    if (site.outline) PrintOutline(*site.outline);
    Print(fmt::format("{}: {}, {}\n", site.errors.empty() ? "Valid" : "Not valid",
                      Plural(std::ssize(site.errors), "error"),
                      Plural(std::ssize(site.warnings), "warning")));
  }
  return site.errors.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace heddle::cli
