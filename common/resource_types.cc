#include "common/resource_types.h"

#include <cmath>
#include <map>

#include "common/keys.h"
#include "common/settings_reader.h"
#include "common/text.h"

namespace heddle {
namespace {

Result<long double> UnitSize(std::string_view unit) {
  static const std::map<std::string_view, long double> kSizes = {
      {"p", 1e-12L},   {"n", 1e-9L},    {"u", 1e-6L},    {"m", 1e-3L},    {"", 1},
      {"k", 1e3L},     {"M", 1e6L},     {"G", 1e9L},     {"T", 1e12L},    {"P", 1e15L},
      {"Ki", 0x1p10L}, {"Mi", 0x1p20L}, {"Gi", 0x1p30L}, {"Ti", 0x1p40L}, {"Pi", 0x1p50L}};
  const auto size = kSizes.find(unit);
  if (size != kSizes.end()) return size->second;
  return Error(Code::kInvalid, "'{}' is not a unit such as k, M, G, Ki, Mi or Gi", unit);
}

}  // namespace

ResourceTypes ResourceTypes::Read(SettingsReader& reader) {
  ResourceTypes result;
  for (const std::string& name : reader.Get(keys::kResourceTypes)) {
    const std::string unit_key = fmt::format("yarn.resource-types.{}.units", name);
    const std::string unit = reader.Find(unit_key).value_or("");
    if (result.Find(name) || name == "memory") {
      reader.Reject(keys::kResourceTypes.name, fmt::format("'{}' is a type already", name));
    } else if (result.size() == Resources::kMaxTypes) {
      reader.Reject(keys::kResourceTypes.name,
                    fmt::format("at most {} types can be added", Resources::kMaxTypes - 2));
      break;
    } else if (const auto size = UnitSize(unit); !size.ok()) {
      reader.Reject(unit_key, size.status().message());
    } else {
      result.types_.push_back({name, unit});
    }
  }
  return result;
}

std::optional<int> ResourceTypes::Find(std::string_view name) const {
  const auto type = std::ranges::find(types_, name, &Type::name);
  if (type == types_.end()) return std::nullopt;
  return type - types_.begin();
}

std::optional<int> ResourceTypes::FindLoosely(std::string_view name) const {
  return name == "memory" ? 0 : Find(name);
}

Result<int64_t> ResourceTypes::Convert(int type, int64_t amount, std::string_view unit) const {
  auto converted = static_cast<long double>(amount);
  if (!unit.empty()) {
    ASSIGN_OR_RETURN(const long double from, UnitSize(unit));
    ASSIGN_OR_RETURN(const long double to, UnitSize(types_[type].unit));
    // The cast drops the last bits, in which decimal fractions are inexact.
    converted = std::ceil(static_cast<double>(converted * from / to));
  }
  if (amount < 0 || converted > kMaxAmount) {
    return Error(Code::kInvalid, "{}{} of {} is not between 0 and {}{}", amount, unit,
                 types_[type].name, kMaxAmount, types_[type].unit);
  }
  return static_cast<int64_t>(converted);
}

Result<int64_t> ResourceTypes::ParseAmount(int type, std::string_view text) const {
  const size_t digits = text.find_last_of("0123456789") + 1;
  const std::optional<int64_t> amount = ParseInt(text.substr(0, digits));
  if (!amount) return Error(Code::kInvalid, "'{}' is not a whole number", text);
  return Convert(type, *amount, Trim(text.substr(digits)));
}

void ResourceTypes::ReadAmounts(SettingsReader& reader, std::string_view prefix,
                                std::string_view suffix, Resources& amounts) const {
  for (int type = 0; type < size(); ++type) {
    const std::string key = fmt::format("{}{}{}", prefix, types_[type].name, suffix);
    if (const std::optional<std::string> text = reader.Find(key)) {
      amounts[type] = reader.Check(key, ParseAmount(type, *text));
    }
  }
}

std::string ResourceTypes::Describe(const Resources& amounts) const {
  std::vector<std::string> parts;
  for (int type = 0; type < size(); ++type) {
    const int64_t amount = amounts[type];
    if (amount > kMaxAmount) continue;
    if (type == 0) {
      parts.push_back(fmt::format("{} MB", amount));
    } else if (type == 1) {
      parts.push_back(fmt::format("{} vcore{}", amount, amount == 1 ? "" : "s"));
    } else if (amount != 0) {
      parts.push_back(fmt::format("{}{} {}", amount, types_[type].unit, types_[type].name));
    }
  }
  return Join(parts, ", ");
}

}  // namespace heddle
