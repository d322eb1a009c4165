#include "common/key.h"

#include <cmath>
#include <limits>

#include <absl/strings/numbers.h>

#include "common/text.h"

namespace heddle {
namespace {

std::map<std::string_view, const Key*>& Table() {
  static std::map<std::string_view, const Key*> table;
  return table;
}

// Reads a number that is followed by one of `units`, in any case, and returns their product.
std::optional<double> ParseQuantity(std::string_view text,
                                    const std::map<std::string, double>& units) {
  const size_t digits = text.find_last_of("0123456789") + 1;
  const std::optional<double> number = ParseDouble(text.substr(0, digits));
  const auto unit = units.find(ToLower(Trim(text.substr(digits))));
  if (!number || unit == units.end()) return std::nullopt;
  return *number * unit->second;
}

}  // namespace

Key::Key(std::string_view name, std::string_view default_value, std::string_view help)
    : name(name), default_value(default_value), help(help) {
  Table()[name] = this;
}

const std::map<std::string_view, const Key*>& Key::All() { return Table(); }

const Key* Key::Find(std::string_view name) {
  const auto key = Table().find(name);
  return key == Table().end() ? nullptr : key->second;
}

std::string Key::For(std::string_view subject) const {
  std::string filled(name);
  const size_t blank = name.find('<');
  if (blank != std::string_view::npos) filled.replace(blank, name.find('>') + 1 - blank, subject);
  return filled;
}

Result<double> ParseReal(std::string_view text, double min, double max) {
  std::string digits = ToLower(Trim(text));
  if (digits.ends_with('f') || digits.ends_with('d')) digits.pop_back();
  const std::optional<double> value = ParseDouble(digits);
  if (value && *value >= min && *value <= max) return *value;
  if (min == -kNoBound) return Error(Code::kInvalid, "'{}' is not a number", Trim(text));
  return Error(Code::kInvalid, "'{}' is not a number from {} {}", Trim(text), min,
               max == kNoBound ? "up" : fmt::format("to {}", max));
}

Result<std::vector<std::string>> ListKey::Parse(std::string_view text) { return Split(text, ','); }

Result<std::vector<fs::path>> FoldersKey::Parse(std::string_view text) {
  std::vector<fs::path> folders;
  for (std::string folder : Split(text, ',')) {
    if (folder.starts_with("file:")) folder.erase(0, folder.find(':') + 1);
    if (folder.empty() || folder.find("://") != std::string::npos) {
      return Error(Code::kInvalid, "'{}' is not a local folder", folder);
    }
    if (folder.find("${") != std::string::npos) {
      return Error(Code::kInvalid, "'{}' names a variable that is not set", folder);
    }
    folders.push_back(fs::absolute(folder).lexically_normal());
  }
  if (folders.empty()) return Error(Code::kInvalid, "it names no folder");
  return folders;
}

Result<bool> BoolKey::Parse(std::string_view text) {
  const std::string word = ToLower(text);
  if (word == "true" || word == "false") return word == "true";
  return Error(Code::kInvalid, "'{}' is neither true nor false", text);
}

Result<Address> AddressKey::Parse(std::string_view text) const {
  const std::string_view port = default_value.substr(default_value.rfind(':') + 1);
  return Address::Parse(text, static_cast<int>(ParseInt(port).value_or(-1)));
}

Result<int> PortKey::Parse(std::string_view text) {
  const int64_t port = ParseInt(text).value_or(-1);
  if (port >= 0 && port <= Address::kMaxPort) return static_cast<int>(port);
  return Error(Code::kInvalid, "'{}' is not a port from 0 to {}", text, Address::kMaxPort);
}

Result<int> IntKey::Parse(std::string_view text) const {
  const std::string word = ToLower(text);
  int value = 0;
  const bool parsed =
      word.starts_with("0x") ? absl::SimpleHexAtoi(word, &value) : absl::SimpleAtoi(word, &value);
  if (parsed && value >= min_) return value;
  return Error(Code::kInvalid, "'{}' is not a whole number from {} to {}", text, min_,
               std::numeric_limits<int>::max());
}

std::string IntKey::Form() const {
  return min_ == std::numeric_limits<int>::min() ? "integer" : fmt::format("integer from {}", min_);
}

std::string RealKey::Form() const {
  return "number" + (min_ == -kNoBound ? "" : fmt::format(" from {}", min_)) +
         (max_ == kNoBound ? "" : fmt::format(" to {}", max_));
}

Result<int64_t> ParseSize(std::string_view text, int64_t unit_bytes) {
  std::map<std::string, double> units = {{"", unit_bytes}, {"b", 1}};
  double bytes = 1;
  for (const std::string prefix : {"k", "m", "g", "t", "p"}) {
    bytes *= 1024;
    for (const char* suffix : {"", "b", "i", "ib"}) units[prefix + suffix] = bytes;
  }
  bytes = ParseQuantity(text, units).value_or(-1);
  if (bytes < 0 || bytes > 0x1p60) {
    return Error(Code::kInvalid, "'{}' is not a size such as 512, 512m or 2g", text);
  }
  return static_cast<int64_t>(std::ceil(bytes / static_cast<double>(unit_bytes)));
}

Result<int64_t> SizeKey::Parse(std::string_view text) const { return ParseSize(text, unit_bytes_); }

std::string SizeKey::Form() const { return unit_bytes_ == kMb ? "size (MB)" : "size (bytes)"; }

std::string DurationKey::Form() const {
  if (unit_ == std::chrono::seconds(1)) return "time (s)";
  return unit_.count() == 1 ? "time (ms)" : fmt::format("time ({} ms)", unit_.count());
}

Result<Duration> DurationKey::Parse(std::string_view text) const {
  return ParseDuration(text, unit_, min_);
}

Result<Duration> ParseDuration(std::string_view text, Duration unit, Duration min) {
  const std::map<std::string, double> units = {{"", unit.count()}, {"ns", 1e-6},  {"us", 1e-3},
                                               {"ms", 1},          {"s", 1e3},    {"m", 60e3},
                                               {"h", 3600e3},      {"d", 86400e3}};
  const std::optional<double> ms = ParseQuantity(text, units);
  if (!ms) return Error(Code::kInvalid, "'{}' is not a time such as 500ms, 30s, 10m or 1d", text);
  if (*ms < static_cast<double>(min.count())) {
    return Error(Code::kInvalid, "'{}' is less than {} ms", text, min.count());
  }
  // Sites write huge numbers for "never". A century serves, and can be added to a time.
  constexpr double kCenturyMs = 100 * 365 * 86400e3;
  return Duration(static_cast<int64_t>(std::min(*ms, kCenturyMs)));
}

}  // namespace heddle
