#include "common/settings_reader.h"

#include "common/text.h"

namespace heddle {

void SettingsReader::AddFile(std::string_view file_name) {
  const auto known = std::ssize(config_.warnings());
  if (const Status status = config_.Add(file_name); !status.ok()) AddError(status.message());
  warnings_.insert(warnings_.end(), config_.warnings().begin() + known, config_.warnings().end());
}

std::optional<std::string> SettingsReader::FindUntrimmed(std::string_view key) {
  if (config_.Find(key) != nullptr) read_.emplace(key);
  return Check(key, config_.Get(key));
}

std::optional<std::string> SettingsReader::Find(std::string_view key) {
  const std::optional<std::string> text = FindUntrimmed(key);
  return text ? std::optional(std::string(Trim(*text))) : std::nullopt;
}

void SettingsReader::Reject(std::string_view key, std::string_view why) {
  AddError(Describe(key, why));
}

void SettingsReader::Warn(std::string_view key, std::string_view what) {
  AddWarning(Describe(key, what));
}

void SettingsReader::AddError(std::string message) {
  if (distinct_errors_.insert(message).second) errors_.push_back(std::move(message));
}

Status SettingsReader::status() const {
  return errors_.empty() ? Status() : Status(Code::kInvalid, Join(errors_, "\n"));
}

std::string SettingsReader::Describe(std::string_view key, std::string_view what) const {
  const Config::Entry* entry = config_.Find(key);
  return fmt::format("{}: {}: {}", entry == nullptr ? "By default" : entry->origin, key, what);
}

}  // namespace heddle
