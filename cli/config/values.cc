#include <algorithm>
#include <cstdlib>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/config/commands.h"
#include "cli/config/site.h"
#include "cli/output.h"
#include "common/audit/names.h"
#include "common/text.h"
#include "rpc/security/secrets.h"

namespace heddle::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kUsed = "used";
constexpr const char* kDefault = "default";

struct Row {
  std::optional<std::string> value;
  std::string origin;
  std::string status;
  std::string reason;
  std::string written_as;  // An old name, or the key itself. Empty for a default.
};

// A key has several rows if the daemons read it from different files, or it is also misplaced.
class Values {
 public:
  explicit Values(const Site& site) : site_(site), secrets_(site.manager.config()) {
    for (const std::string& fault : secrets_.faults()) Remark(fault);
    for (const auto& [entry, verdict] : site.findings) {
      const std::string key(Config::CurrentName(entry.written_name));
      Add(key, {Shown(key, entry), entry.origin, std::string(Name(verdict.kind)), verdict.reason,
                entry.written_name});
    }
    for (const SettingsReader* reader : {&site.manager, &site.node}) {
      for (const auto& [key, entry] : reader->config().entries()) {
        if (reader->WasRead(key))
          Add(key, {Shown(key, entry), entry.origin, kUsed, "", entry.written_name});
      }
    }
    const audit::Part scheduler = audit::SchedulerOf(site.manager.config());
    for (const auto& [name, key] : Key::All()) {
      if (name.find('<') == std::string_view::npos && !IsForOtherScheduler(name, scheduler)) {
        AddDefault(std::string(name));
      }
    }
  }

  const std::multimap<std::string, Row>& all() const { return rows_; }

  // The rows of a key, or else of the keys below it.
  Status Select(const std::string& asked, std::multimap<std::string, Row>& chosen) {
    const std::string key(Config::CurrentName(asked));
    if (!rows_.contains(key) && audit::Declaration(key) != nullptr) AddDefault(key);
    auto [first, last] = rows_.equal_range(key);
    if (first == last) {
      const std::string stem = key.substr(0, key.find_last_not_of('.') + 1);
      first = rows_.lower_bound(stem + '.');
      last = rows_.lower_bound(stem + '/');  // The character after the dot.
    }
    if (first == last) {
      const std::optional<std::string> meant = audit::LikelyKey(key);
      return Error(Code::kInvalid, "{} is not set, and Heddle has no such key{}", asked,
                   meant && *meant != key ? "; did you mean " + *meant + "?" : "");
    }
    for (; first != last; ++first) Add(first->first, first->second, chosen);
    return {};
  }

 private:
  static void Add(const std::string& key, Row row, std::multimap<std::string, Row>& rows) {
    const auto [first, last] = rows.equal_range(key);
    if (std::none_of(first, last,
                     [&](const auto& old) { return old.second.origin == row.origin; })) {
      rows.emplace(key, std::move(row));
    }
  }
  void Add(const std::string& key, Row row) { Add(key, std::move(row), rows_); }

  // A member of a family has no default of its own: it may inherit one.
  void AddDefault(const std::string& key) {
    const bool is_nodes = audit::PartOf(key) == audit::Part::kNodeManager;
    const Config& config = (is_nodes ? site_.node : site_.manager).config();
    if (config.Find(key) == nullptr) Add(key, {secrets_.Show(config, key), kDefault, kUsed});
  }

  std::optional<std::string> Shown(const std::string& key, const Config::Entry& entry) const {
    for (const Config* config : {&site_.manager.config(), &site_.node.config()}) {
      const Config::Entry* in_force = config->Find(key);
      if (in_force != nullptr && in_force->origin == entry.origin)
        return secrets_.Show(*config, key);
    }
    return secrets_.Covers(key) ? rpc::Secrets::kHidden : entry.value;
  }

  const Site& site_;
  rpc::Secrets secrets_;
  std::multimap<std::string, Row> rows_;
};

Json ToJson(const std::multimap<std::string, Row>& rows) {
  Json settings = Json::array();
  for (const auto& [key, row] : rows) {
    settings.push_back({{"key", key},
                        {"value", row.value ? Json(*row.value) : Json()},
                        {"origin", row.origin},
                        {"written_as", row.written_as},
                        {"status", row.status},
                        {"reason", row.reason}});
  }
  return {{"settings", settings}};
}

// Not in columns, as one class path would make them too wide to read.
std::string ToText(const std::multimap<std::string, Row>& rows) {
  std::string text;
  for (const auto& [key, row] : rows) {
    // Spaces around a value are kept in sight, as an access control list depends on them.
    std::string value = row.value ? Join(Split(*row.value, '\n'), " ") : "(unset)";
    if (row.value && row.value->find('\n') == std::string::npos && value != *row.value) {
      value = fmt::format("\"{}\"", *row.value);
    }
    std::string mark;
    if (!row.written_as.empty() && row.written_as != key) mark = ", as " + row.written_as;
    if (row.status != kUsed)
      mark += fmt::format("; no effect here ({}): {}", row.status, row.reason);
    text += Harmless(fmt::format("{} = {}  # {}{}", key, value, row.origin, mark)) + "\n";
  }
  return text;
}

}  // namespace

Result<int> ShowConfig(const ConfigOptions& options) {
  ASSIGN_OR_RETURN(const Site site, Site::Read(options));
  std::error_code error;
  if (!fs::is_directory(options.folder, error)) return site.manager.status();
  Values rows(site);
  std::vector<std::string> errors = site.errors;
  std::multimap<std::string, Row> chosen;
  for (const std::string& key : options.keys) {
    if (const Status status = rows.Select(key, chosen); !status.ok()) {
      errors.push_back(status.message());
    }
  }
  const std::multimap<std::string, Row>& shown = options.keys.empty() ? rows.all() : chosen;
  if (options.json) {
    PrintJson(ToJson(shown));
  } else {
    Print(ToText(shown));
  }
  for (const std::string& message : errors) Remark(message);
  return errors.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace heddle::cli
