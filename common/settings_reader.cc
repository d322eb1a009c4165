#include "common/settings_reader.h"

#include <algorithm>

#include "common/text.h"

namespace heddle {

std::optional<std::string> SettingsReader::Find(std::string_view key) {
  const std::optional<std::string> text = Check(key, config_.Get(key));
  return text ? std::optional(std::string(Trim(*text))) : std::nullopt;
}

void SettingsReader::Reject(std::string_view key, std::string_view why) {
  AddError(Describe(key, why));
}

void SettingsReader::Warn(std::string_view key, std::string_view what) {
  AddWarning(Describe(key, what));
}

void SettingsReader::AddError(std::string message) {
  if (std::ranges::find(errors_, message) == errors_.end()) errors_.push_back(std::move(message));
}

Status SettingsReader::status() const {
  return errors_.empty() ? Status() : Status(Code::kInvalid, Join(errors_, "\n"));
}

std::string SettingsReader::Describe(std::string_view key, std::string_view what) const {
  const Config::Entry* entry = config_.Find(key);
  return fmt::format("{}: {}: {}", entry == nullptr ? "By default" : entry->origin, key, what);
}

}  // namespace heddle
