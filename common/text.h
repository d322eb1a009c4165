// String helpers for std::string_view, which Debian's Abseil does not accept.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

std::string_view Trim(std::string_view text);
std::string ToLower(std::string_view text);

// The trimmed pieces, without the empty ones.
std::vector<std::string> Split(std::string_view text, char separator);
std::string Join(std::span<const std::string> pieces, std::string_view separator);

// Decimal. Space around the number is allowed.
std::optional<int64_t> ParseInt(std::string_view text);
std::optional<double> ParseDouble(std::string_view text);

// At most `max_bytes` from the start of `text`, ending on a whole UTF-8 character.
std::string Truncate(std::string_view text, size_t max_bytes);

// `text` as one word that a shell leaves alone. It is quoted only if it needs to be.
std::string ShellQuote(std::string_view text);

}  // namespace heddle
