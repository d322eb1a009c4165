#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/resource_types.h"
#include "common/status.h"
#include "simulator/input/scale.h"
#include "simulator/input/value.h"

namespace heddle::simulator {

Result<std::string> TextOf(const Value& value);
Result<bool> FlagOf(const Value& value);
Result<double> NumberOf(const Value& value, const Scale& scale);

// The items of a list, or else the value alone.
std::span<const Value> ItemsOf(const Value& value);

// Reads the entries of one table. A target is left alone if its key is absent or its value is
// faulty. The first fault is kept, so callers read on and check once.
class Fields {
 public:
  explicit Fields(const Value& table);

  const Value& table() const { return table_; }

  // The entry, or null. Either way, `key` is now a known one.
  const Value* Find(std::string_view key);
  std::span<const Value> List(std::string_view key);

  // `parse` takes a Value and gives a Result.
  template <typename Parse, typename T>
  void ReadWith(std::string_view key, const Parse& parse, T& target) {
    const Value* value = Find(key);
    if (value == nullptr) return;
    auto result = parse(*value);
    Check(result.status());
    if (result.ok()) target = std::move(*result);
  }

  void Read(std::string_view key, std::string& target) { ReadWith(key, TextOf, target); }
  void Read(std::string_view key, bool& target) { ReadWith(key, FlagOf, target); }

  template <typename T>
  void Read(std::string_view key, const Scale& scale, T& target) {
    const auto parse = [&](const Value& value) -> Result<T> {
      ASSIGN_OR_RETURN(const double number, NumberOf(value, scale));
      return As<T>(number);
    };
    ReadWith(key, parse, target);
  }

  // Each amount whose key is `prefix` and its type's name.
  void ReadAmounts(std::string_view prefix, const ResourceTypes& types, Resources& target);

  // The position in `words` of the entry's text, or 0.
  size_t Choose(std::string_view key, std::span<const std::string_view> words);

  void Require(std::string_view key);
  // A fault at the entry, if there is one.
  void Forbid(std::string_view key, std::string_view why);
  void Check(const Status& status);

  const Status& status() const { return status_; }

  // The entries that nobody asked for.
  std::vector<const Value*> Unknown() const;

  // A fault at the first of those, with its likely intent, or else status(): a misspelt key
  // explains a missing one.
  Status Finish() const;

 private:
  const Value& table_;
  std::vector<std::string> known_;
  Status status_;
};

// The names under which an amount of `type` may be given.
std::vector<std::string> NamesOf(const ResourceTypes& types, int type);

// Finish(), for a table of amounts, where an unknown key may be a type that the site lacks.
Status FinishAmounts(const Fields& fields);

}  // namespace heddle::simulator
