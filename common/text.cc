#include "common/text.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

namespace heddle {
namespace {

absl::string_view View(std::string_view text) { return {text.data(), text.size()}; }

}  // namespace

std::string_view Trim(std::string_view text) {
  const absl::string_view trimmed = absl::StripAsciiWhitespace(View(text));
  return {trimmed.data(), trimmed.size()};
}

std::string ToLower(std::string_view text) { return absl::AsciiStrToLower(View(text)); }

std::vector<std::string> Split(std::string_view text, char separator) {
  std::vector<std::string> pieces = absl::StrSplit(View(text), separator, absl::SkipWhitespace());
  for (std::string& piece : pieces) absl::StripAsciiWhitespace(&piece);
  return pieces;
}

std::string Join(std::span<const std::string> pieces, std::string_view separator) {
  return absl::StrJoin(pieces, View(separator));
}

std::optional<int64_t> ParseInt(std::string_view text) {
  int64_t value = 0;
  return absl::SimpleAtoi(View(text), &value) ? std::optional(value) : std::nullopt;
}

std::optional<double> ParseDouble(std::string_view text) {
  double value = 0;
  return absl::SimpleAtod(View(text), &value) && std::isfinite(value) ? std::optional(value)
                                                                      : std::nullopt;
}

std::string Truncate(std::string_view text, size_t max_bytes) {
  size_t size = std::min(text.size(), max_bytes);
  const auto continues_character = [](char byte) { return (byte & 0xC0) == 0x80; };
  while (size > 0 && size < text.size() && continues_character(text[size])) --size;
  return std::string(text.substr(0, size));
}

std::string ShellQuote(std::string_view text) {
  const auto is_plain = [](char byte) {
    return absl::ascii_isalnum(byte) || std::string_view("/._-").find(byte) != std::string::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  return "'" + absl::StrReplaceAll(View(text), {{"'", R"('\'')"}}) + "'";
}

}  // namespace heddle
