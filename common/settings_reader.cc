#include "common/settings_reader.h"

#include "common/key.h"
#include "common/text.h"

namespace heddle {
namespace {

bool IsDaemonSetting(std::string_view key) {
  return !key.starts_with("yarn.scheduler.") && !key.starts_with("yarn.resourcemanager.monitor.") &&
         !key.starts_with("yarn.resource-types.") && Key::Find(key) != nullptr;
}

}  // namespace

SettingsReader::SettingsReader(Config config) : config_(std::move(config)) {
  for (const std::string& error : config_.errors()) AddError(error);
}

void SettingsReader::AddFile(std::string_view file_name) {
  const auto known = std::ssize(config_.warnings());
  std::ignore = config_.Add(file_name, IsDaemonSetting);
  for (const std::string& error : config_.errors()) AddError(error);
  warnings_.insert(warnings_.end(), config_.warnings().begin() + known, config_.warnings().end());
}

std::optional<std::string> SettingsReader::FindUntrimmed(std::string_view key) {
  std::vector<std::string> used = {std::string(key)};
  std::optional<std::string> text = Check(key, config_.Get(key, &used));
  MarkRead(used);
  return text;
}

std::optional<std::string> SettingsReader::Find(std::string_view key) {
  std::vector<std::string> used = {std::string(key)};
  std::optional<std::string> text = Check(key, config_.GetTrimmed(key, &used));
  MarkRead(used);
  return text;
}

void SettingsReader::MarkRead(const std::vector<std::string>& keys) {
  for (const std::string& key : keys) {
    if (const Config::Entry* entry = config_.Find(key)) {
      read_[std::string(Config::CurrentName(key))] = entry->origin;
    }
  }
}

bool SettingsReader::WasRead(std::string_view key) const {
  const auto read = read_.find(Config::CurrentName(key));
  return read != read_.end() && read->second == config_.Find(key)->origin;
}

void SettingsReader::Reject(std::string_view key, std::string_view why) {
  AddError(Describe(key, why));
}

void SettingsReader::Warn(std::string_view key, std::string_view what) {
  AddWarning(Describe(key, what));
}

void SettingsReader::AddError(std::string message) {
  // Web pages leave these in what is copied from them, and a quoted value would look right.
  if (message.find("\u00A0") != std::string::npos) message += " (it has a no-break space in it)";
  if (distinct_errors_.insert(message).second) errors_.push_back(std::move(message));
}

Status SettingsReader::status() const {
  return errors_.empty() ? Status() : Status(Code::kInvalid, Join(errors_, "\n"));
}

std::string SettingsReader::Describe(std::string_view key, std::string_view what) const {
  const Config::Entry* entry = config_.Find(key);
  if (entry == nullptr) return fmt::format("By default: {}: {}", key, what);
  return fmt::format("{}: {}: {}", entry->origin, entry->written_name, what);
}

}  // namespace heddle
