#include "common/audit/audit.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "common/audit/hadoop_keys.h"
#include "common/audit/names.h"
#include "common/audit/queue_keys.h"
#include "common/keys.h"
#include "common/text.h"
#include "common/xml.h"

namespace heddle::audit {
namespace {

constexpr std::string_view kCapacityFile = "capacity-scheduler.xml";
constexpr std::string_view kNodeFile = "node-resources.xml";

// Each search compares a key with hundreds. Past this many, a file is not one of ours at all.
constexpr int kMaxSearches = 1000;

bool Loads(const Config& config, std::string_view file) {
  return std::ranges::count(config.file_names(), file) > 0;
}

bool IsNodeManager(const Config& config) { return Loads(config, kNodeFile); }

bool IsYarnKey(std::string_view key) {
  return key.starts_with("yarn.") || key.starts_with("heddle.") ||
         PartOf(key) == Part::kNodeManager;
}

// Whether a key that is not YARN's is likely to be another program's.
bool IsForOthers(std::string_view key, const Config::Entry& entry) {
  static const std::set<std::string_view> kOthers = {
      "adl",  "dfs",      "file",  "fs",     "ftp",       "ha",   "hadoop", "hbase",
      "hive", "io",       "ipc",   "mapred", "mapreduce", "net",  "nfs",    "rpc",
      "seq",  "security", "spark", "ssl",    "tez",       "tfile"};
  return !IsYarnKey(key) && (kOthers.contains(key.substr(0, key.find('.'))) ||
                             entry.file == "core-site.xml" || entry.file == "mapred-site.xml");
}

Config LoadOne(const Config& beside, std::string_view file) {
  return Config::LoadDespiteFaults(beside.folder(), std::array{file});
}

std::string SchedulerInUse(const Config& config) {
  const std::string name = Value(config, keys::kSchedulerClass.name);
  if (name.empty()) {
    return fmt::format("{} is unset, which means CapacityScheduler", keys::kSchedulerClass.name);
  }
  return fmt::format("{} is {}", keys::kSchedulerClass.name, name.substr(name.rfind('.') + 1));
}

class Auditor {
 public:
  explicit Auditor(const SettingsReader& reader) : reader_(reader), config_(reader.config()) {}

  std::vector<Finding> Run() && {
    for (const auto& [key, entry] : config_.entries()) {
      // Only the ResourceManager opens the Capacity file, so it answers for all that is there.
      if (!reader_.WasRead(key) && (Concerns(key) || entry.file == kCapacityFile)) {
        findings_.push_back({entry, Judge(key, entry)});
      }
    }
    for (const auto& [key, entry] : config_.set_aside()) {
      NoteWrongFile(key, entry, fmt::format("only the scheduler reads {}", kCapacityFile));
    }
    for (const std::string_view file : std::to_array<std::string_view>(
             {"hdfs-site.xml", "mapred-site.xml", kNodeFile, kCapacityFile})) {
      const bool skip =
          file == kCapacityFile ? is_node_ || scheduler_ == Part::kCapacity : Loads(config_, file);
      if (!skip) SearchOtherFile(file);
    }
    return std::move(findings_);
  }

 private:
  bool Concerns(std::string_view key) const {
    const Part part = PartOf(key);
    return part == Part::kShared || is_node_ == (part == Part::kNodeManager);
  }

  void SearchOtherFile(std::string_view file) {
    const Config other = LoadOne(config_, file);
    const bool is_queue_file = file == kCapacityFile;
    const std::string why =
        is_queue_file ? fmt::format("only the Capacity Scheduler reads {}", file)
                      : fmt::format("{} does not read {}",
                                    is_node_ ? "a NodeManager" : "the ResourceManager", file);
    for (const auto& [key, entry] : other.entries()) {
      // WarnOfUnreadQueues() speaks for a scheduler's file as a whole.
      if (!IsYarnKey(key) || (is_queue_file ? PartOf(key) == Part::kCapacity : !Concerns(key))) {
        continue;
      }
      if (Declaration(key) != nullptr) {
        NoteWrongFile(key, entry, why);
      } else {
        findings_.push_back({entry, Judge(key, entry)});
      }
    }
  }

  // A copy of the value that is in force misleads nobody.
  void NoteWrongFile(std::string_view key, const Config::Entry& entry, std::string_view why) {
    const Config::Entry* in_force = config_.Find(key);
    if (in_force != nullptr && Trim(in_force->value) == Trim(entry.value)) return;
    const std::string_view home =
        key.starts_with(kCapacityPrefix) ? kCapacityFile : "yarn-site.xml";
    findings_.push_back({entry, {Kind::kMisplaced, fmt::format("{}; move this to {}", why, home)}});
  }

  Verdict Judge(std::string_view key, const Config::Entry& entry) {
    if (IsForOtherScheduler(key, scheduler_)) {
      return {Kind::kMisplaced, fmt::format("this is for the {} Scheduler, but {}",
                                            PartOf(key) == Part::kFair ? "Fair" : "Capacity",
                                            SchedulerInUse(config_))};
    }
    const Key* declared = Declaration(key);
    if (declared != nullptr && !declared->name.starts_with(kQueuePrefix)) {
      return JudgeDeclared(key, entry, *declared);
    }
    if (std::optional<Verdict> verdict = JudgeHadoopKey(key)) {
      if (verdict->kind == Kind::kUnsupported && SwitchesOff(key, entry)) {
        return {Kind::kNeedless, "this switches off what Heddle does not have"};
      }
      // Hadoop's mappings with "Unix" in their names do as Heddle does.
      const bool is_same =
          key == "hadoop.security.group.mapping" && entry.value.find("Unix") != std::string::npos;
      return is_same ? ForOthers() : *verdict;
    }
    if (key.starts_with(kCapacityPrefix)) {
      if (!queues_) queues_.emplace(config_);
      if (std::optional<Verdict> verdict = queues_->Judge(key)) return *verdict;
    }
    return JudgeUnknown(key, entry);
  }

  static bool SwitchesOff(std::string_view key, const Config::Entry& entry) {
    return ToLower(Trim(entry.value)) == "false" &&
           (key.ends_with("enable") || key.ends_with("enabled") ||
            key.ends_with(".authorization") || key.ends_with(".fail-fast"));
  }

  Verdict JudgeDeclared(std::string_view key, const Config::Entry& entry, const Key& declared) {
    // Hadoop's clients make more addresses from that host than the daemons do.
    if (IsForOthers(key, entry) || key == keys::kManagerHost.name) return ForOthers();
    if (declared.name.find("<type>") != std::string_view::npos) {
      return {Kind::kMisplaced,
              fmt::format("{} does not list that type", keys::kResourceTypes.name)};
    }
    if (IsVariable(key)) return AsVariable();
    return {Kind::kNeedless, "the other settings leave nothing for this to do"};
  }

  Verdict JudgeUnknown(std::string_view key, const Config::Entry& entry) {
    if (IsVariable(key)) return AsVariable();
    const std::optional<std::string> meant =
        ++searches_ > kMaxSearches ? std::nullopt : LikelyKey(key);
    const bool is_declared = meant && Key::Find(*meant) != nullptr;
    if (!is_declared && IsForOthers(key, entry)) return ForOthers();
    if (!meant) return {Kind::kUnknown, "neither Heddle nor Hadoop 3.4's YARN has such a key"};
    Verdict verdict = Suggest(Kind::kMisspelt, *meant);
    const std::optional<Verdict> theirs = is_declared ? std::nullopt : JudgeHadoopKey(*meant);
    if (theirs && theirs->kind != Kind::kForeign) {
      verdict.reason += " That has no effect either: " + theirs->reason;
    }
    return verdict;
  }

  bool IsVariable(std::string_view key) {
    if (!variables_) {
      variables_.emplace();
      for (const auto& [name, entry] : config_.entries()) {
        std::vector<std::string> used;
        std::ignore = config_.Get(name, &used);
        variables_->insert(used.begin(), used.end());
      }
    }
    return variables_->contains(key);
  }

  static Verdict ForOthers() { return {Kind::kForeign, "for clients, HDFS or MapReduce"}; }
  static Verdict AsVariable() { return {Kind::kForeign, "a variable in other values"}; }

  const SettingsReader& reader_;
  const Config& config_;
  const bool is_node_ = IsNodeManager(config_);
  const Part scheduler_ = SchedulerOf(config_);
  std::vector<Finding> findings_;
  int searches_ = 0;

  // Made on first use: a clean file of any size needs neither.
  std::optional<QueueKeys> queues_;
  std::optional<std::set<std::string, std::less<>>> variables_;
};

// Splits "file:line". The line of "-D" is 0.
std::pair<std::string_view, int64_t> Place(std::string_view origin) {
  const size_t colon = origin.rfind(':');
  return {origin.substr(0, colon), ParseInt(origin.substr(colon + 1)).value_or(0)};
}

bool DeclaresQueues(const XmlElement& element) {
  const std::string name(Trim(element.Attribute("name").value_or("")));
  const bool is_queue = element.name == "queue" || element.name == "pool";
  return (is_queue && name != "root" && name != "default") ||
         std::ranges::any_of(element.children, DeclaresQueues);
}

}  // namespace

std::vector<Finding> Audit(const SettingsReader& reader) { return Auditor(reader).Run(); }

std::vector<std::string> Warnings(std::span<const Finding> findings) {
  using Group = std::tuple<Kind, std::string_view, std::string_view>;
  std::map<Group, std::multimap<int64_t, const Config::Entry*>> groups;
  for (const auto& [entry, verdict] : findings) {
    if (verdict.kind == Kind::kForeign) continue;
    const auto [file, line] = Place(entry.origin);
    groups[{verdict.kind, file, verdict.reason}].emplace(line, &entry);
  }
  std::vector<std::string> warnings;
  for (const auto& [group, entries] : groups) {
    const auto& [kind, file, reason] = group;
    if (entries.size() == 1) {
      const Config::Entry& entry = *entries.begin()->second;
      warnings.push_back(
          fmt::format("{}: {}: {}: {}", entry.origin, entry.written_name, Name(kind), reason));
      continue;
    }
    constexpr size_t kWidth = 100;
    std::string text = fmt::format("{}: {} keys: {}: {}", file, entries.size(), Name(kind), reason);
    size_t column = kWidth;
    for (const auto& [line, entry] : entries) {
      const std::string item =
          entry->written_name + (line == 0 ? "" : fmt::format(" (line {})", line));
      const bool wrap = column + 2 + item.size() > kWidth;
      text += (wrap ? "\n    " : ", ") + item;
      column = (wrap ? 4 : column + 2) + item.size();
    }
    warnings.push_back(std::move(text));
  }
  return warnings;
}

std::vector<std::string> WarnOfUnreadQueues(const Config& config) {
  if (IsNodeManager(config)) return {};
  std::vector<std::string> warnings;
  const auto warn = [&](const fs::path& file) {
    warnings.push_back(fmt::format("{}: {}: its queues are not read, as {}", file.string(),
                                   Name(Kind::kMisplaced), SchedulerInUse(config)));
  };
  const Part scheduler = SchedulerOf(config);
  if (scheduler != Part::kCapacity) {
    // Hadoop ships a file with the one queue, and most sites leave it there.
    const Config file = LoadOne(config, kCapacityFile);
    const std::string queues = Value(file, fmt::format("{}root.queues", kCapacityPrefix));
    const auto is_set = [&](std::string_view name) {
      return !Value(file, fmt::format("{}{}", kCapacityPrefix, name)).empty();
    };
    if (!file.errors().empty() || (!queues.empty() && queues != "default") ||
        is_set("root.default.queues") || is_set("queue-mappings")) {
      warn(config.folder() / kCapacityFile);
    }
  }
  if (scheduler != Part::kFair) {
    const fs::path file = config.folder() / Value(config, "yarn.scheduler.fair.allocation.file");
    std::error_code error;
    if (fs::is_regular_file(file, error)) {
      const Result<XmlElement> root = ReadXmlFile(file);
      if (!root.ok() || DeclaresQueues(*root)) warn(file);
    }
  }
  return warnings;
}

std::vector<std::string> AllWarnings(const SettingsReader& reader) {
  std::vector<std::string> warnings = WarnOfUnreadQueues(reader.config());
  std::ranges::copy(reader.warnings(), std::back_inserter(warnings));
  std::ranges::move(Warnings(Audit(reader)), std::back_inserter(warnings));
  return warnings;
}

}  // namespace heddle::audit
