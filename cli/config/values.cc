#include <algorithm>
#include <cstdlib>
#include <deque>
#include <map>
#include <nlohmann/json.hpp>

#include <re2/re2.h>

#include "cli/config/commands.h"
#include "cli/config/site.h"
#include "cli/output.h"
#include "common/audit/names.h"
#include "common/text.h"

namespace heddle::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kUsed = "used";
constexpr const char* kDefault = "default";

// Knows the keys whose values Hadoop's ConfigRedactor hides, and ZooKeeper's password.
class Secrets {
 public:
  explicit Secrets(const Config& config) {
    std::string list = audit::Value(config, kListKey);
    if (list.empty()) list = kHadoopList;
    std::ranges::replace(list, '\n', ',');
    for (const std::string& pattern : Split(list, ',')) {
      if (patterns_.emplace_back(pattern, RE2::Quiet).ok()) continue;
      Remark(fmt::format("{}: '{}' is not an RE2 pattern, so every value is hidden", kListKey,
                         pattern));
    }
  }

  bool operator()(const std::string& key) const {
    return std::ranges::any_of(patterns_, [&](const RE2& pattern) {
      return !pattern.ok() || RE2::PartialMatch(key, pattern);
    });
  }

 private:
  static constexpr const char* kListKey = "hadoop.security.sensitive-config-keys";

  // Hadoop has one default in its code and another in core-default.xml. This covers both.
  static constexpr const char* kHadoopList =
      "(secret|password|username|credential|ssl.keystore.pass)$,"
      "fs.s3.*[Ss]ecret.?[Kk]ey,"
      "fs.s3a.*(server-side-encryption.key|session.key|session.token),"
      "fs.s3a.encryption.(algorithm|key),"
      "fs.azure.account.key,fs.(azure|adl).oauth2,fs.gs.(encryption|proxy|auth),"
      "zk.auth$,"
      "oauth.*(secret|password|token),"
      "hadoop.security.sensitive-config-keys";

  std::deque<RE2> patterns_;
};

struct Row {
  std::optional<std::string> value;
  std::string origin;
  std::string status;
  std::string reason;
  std::string written_as;  // An old name, or the key itself. Empty for a default.
};

// A key has several rows if the daemons read it from different files, or it is also misplaced.
class Rows {
 public:
  explicit Rows(const Site& site) : site_(site), is_secret_(site.manager.config()) {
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
    if (config.Find(key) == nullptr) Add(key, {Shown(key, config), kDefault, kUsed});
  }

  std::optional<std::string> Shown(const std::string& key, const Config::Entry& entry) const {
    for (const Config* config : {&site_.manager.config(), &site_.node.config()}) {
      const Config::Entry* in_force = config->Find(key);
      if (in_force != nullptr && in_force->origin == entry.origin) return Shown(key, *config);
    }
    return is_secret_(key) ? kHidden : entry.value;
  }

  // Unlike Hadoop, this also hides a value that takes in a secret as a variable.
  std::optional<std::string> Shown(const std::string& key, const Config& config) const {
    std::vector<std::string> sources = {key};
    const Result<std::optional<std::string>> value =
        config.Find(key) == nullptr ? config.GetTrimmed(key, &sources) : config.Get(key, &sources);
    const bool is_blank = value.ok() && value->value_or("").empty();
    if (!is_blank && std::ranges::any_of(sources, std::cref(is_secret_))) return kHidden;
    return value.ok() ? *value : fmt::format("<{}>", value.status().message());
  }

  static constexpr const char* kHidden = "<redacted>";

  const Site& site_;
  Secrets is_secret_;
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
  Rows rows(site);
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
