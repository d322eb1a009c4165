// The kinds of configuration key. keys.h declares the keys themselves.

#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/address.h"
#include "common/files.h"
#include "common/status.h"
#include "common/time.h"

namespace heddle {

// A declared key. It enters itself in the table of all keys, so it must be a global. Its name may
// have a blank, such as <queue>, and then stands for a family of keys.
class Key {
 public:
  Key(std::string_view name, std::string_view default_value, std::string_view help);
  Key(const Key&) = delete;
  Key& operator=(const Key&) = delete;
  virtual ~Key() = default;

  static const std::map<std::string_view, const Key*>& All();
  static const Key* Find(std::string_view name);

  // The name, with `subject` in its blank if it has one.
  std::string For(std::string_view subject) const;

  // What its value looks like, for the reference page.
  virtual std::string Form() const { return "text"; }

  const std::string_view name;
  const std::string_view default_value;
  const std::string_view help;
};

inline constexpr double kNoBound = std::numeric_limits<double>::max();

// A number as RealKey reads it.
Result<double> ParseReal(std::string_view text, double min, double max);

// Each Parse() takes trimmed, expanded text.

struct TextKey : Key {
  using Key::Key;
  static Result<std::string> Parse(std::string_view text) { return std::string(text); }
};

// Separated by commas.
struct ListKey : Key {
  using Key::Key;
  static Result<std::vector<std::string>> Parse(std::string_view text);
  std::string Form() const override { return "list"; }
};

// One or more paths or file: URLs, separated by commas.
struct FoldersKey : Key {
  using Key::Key;
  static Result<std::vector<fs::path>> Parse(std::string_view text);
  std::string Form() const override { return "folders"; }
};

struct BoolKey : Key {
  using Key::Key;
  static Result<bool> Parse(std::string_view text);
  std::string Form() const override { return "true or false"; }
};

// host:port. The port may be left out, as the default's then applies.
struct AddressKey : Key {
  using Key::Key;
  Result<Address> Parse(std::string_view text) const;
  std::string Form() const override { return "host:port"; }
};

struct PortKey : Key {
  using Key::Key;
  static Result<int> Parse(std::string_view text);
  std::string Form() const override { return "port"; }
};

// Decimal or 0x hexadecimal, from `min` up to what a Java int holds.
class IntKey : public Key {
 public:
  IntKey(std::string_view name, std::string_view default_value, int min, std::string_view help)
      : Key(name, default_value, help), min_(min) {}
  Result<int> Parse(std::string_view text) const;
  std::string Form() const override;

 private:
  int min_;
};

// From `min` to `max`. It may end as a Java literal does: "2.0f".
class RealKey : public Key {
 public:
  RealKey(std::string_view name, std::string_view default_value, double min, double max,
          std::string_view help)
      : Key(name, default_value, help), min_(min), max_(max) {}
  Result<double> Parse(std::string_view text) const { return ParseReal(text, min_, max_); }
  std::string Form() const override;

 private:
  double min_;
  double max_;
};

// A number of `unit_bytes`, or of the unit that follows it: "512m", "2 GB". Gives `unit_bytes`.
class SizeKey : public Key {
 public:
  static constexpr int64_t kMb = int64_t{1} << 20;

  SizeKey(std::string_view name, std::string_view default_value, int64_t unit_bytes,
          std::string_view help)
      : Key(name, default_value, help), unit_bytes_(unit_bytes) {}
  Result<int64_t> Parse(std::string_view text) const;
  std::string Form() const override;

 private:
  int64_t unit_bytes_;
};

// A number of `unit`, or of the unit that follows it: "30s", "10m". At least `min`.
class DurationKey : public Key {
 public:
  DurationKey(std::string_view name, std::string_view default_value, Duration unit, Duration min,
              std::string_view help)
      : Key(name, default_value, help), unit_(unit), min_(min) {}
  Result<Duration> Parse(std::string_view text) const;
  std::string Form() const override;

 private:
  Duration unit_;
  Duration min_;
};

// A size as SizeKey reads it.
Result<int64_t> ParseSize(std::string_view text, int64_t unit_bytes);

// A time as DurationKey reads it.
Result<Duration> ParseDuration(std::string_view text, Duration unit, Duration min = {});

}  // namespace heddle
