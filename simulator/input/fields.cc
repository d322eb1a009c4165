#include "simulator/input/fields.h"

#include <algorithm>

#include <fmt/format.h>

#include "common/key.h"
#include "common/spelling.h"
#include "common/text.h"

namespace heddle::simulator {
namespace {

std::string Hint(std::string_view word, std::span<const std::string_view> words) {
  if (const auto meant = Nearest(word, words)) return fmt::format("did you mean '{}'?", *meant);
  return fmt::format("the choices are {}", fmt::join(words, ", "));
}

template <typename T>
Result<T> At(const Value& value, const Result<T>& result) {
  return result.ok() ? result : value.Fault(result.status().message());
}

}  // namespace

Result<std::string> TextOf(const Value& value) {
  if (value.kind != Value::Kind::kScalar) return value.Fault("one plain value is expected here");
  return std::string(Trim(value.text));
}

Result<bool> FlagOf(const Value& value) {
  ASSIGN_OR_RETURN(const std::string text, TextOf(value));
  return At(value, BoolKey::Parse(text));
}

Result<double> NumberOf(const Value& value, const Scale& scale) {
  ASSIGN_OR_RETURN(const std::string text, TextOf(value));
  return At(value, scale.Read(text));
}

std::span<const Value> ItemsOf(const Value& value) {
  if (value.kind == Value::Kind::kList) return value.items;
  return {&value, 1};
}

std::vector<std::string> NamesOf(const ResourceTypes& types, int type) {
  if (type == 0) return {"memory", types[type].name};
  return {types[type].name};
}

Status FinishAmounts(const Fields& fields) {
  Status status = fields.Finish();
  if (fields.Unknown().empty()) return status;
  return {status.code(), status.message() + " (yarn.resource-types adds types)"};
}

Fields::Fields(const Value& table) : table_(table) {
  if (table.kind != Value::Kind::kTable) status_ = table.Fault("keys and values are expected here");
}

const Value* Fields::Find(std::string_view key) {
  if (std::ranges::find(known_, key) == known_.end()) known_.emplace_back(key);
  return table_.Find(key);
}

std::span<const Value> Fields::List(std::string_view key) {
  const Value* value = Find(key);
  return value == nullptr ? std::span<const Value>() : ItemsOf(*value);
}

void Fields::ReadAmounts(std::string_view prefix, const ResourceTypes& types, Resources& target) {
  for (int type = 0; type < types.size(); ++type) {
    for (const std::string& name : NamesOf(types, type)) {
      Read(std::string(prefix) + name, Scale::Amount(types, type), target[type]);
    }
  }
}

size_t Fields::Choose(std::string_view key, std::span<const std::string_view> words) {
  const auto parse = [&](const Value& value) -> Result<size_t> {
    ASSIGN_OR_RETURN(const std::string text, TextOf(value));
    const auto word = std::ranges::find(words, ToLower(text));
    if (word != words.end()) return static_cast<size_t>(word - words.begin());
    return value.Fault(fmt::format("'{}' is unknown; {}", text, Hint(text, words)));
  };
  size_t position = 0;
  ReadWith(key, parse, position);
  return position;
}

void Fields::Require(std::string_view key) {
  if (Find(key) == nullptr) Check(table_.Fault(fmt::format("'{}' is missing", key)));
}

void Fields::Forbid(std::string_view key, std::string_view why) {
  if (const Value* value = Find(key)) Check(value->Fault(why));
}

void Fields::Check(const Status& status) {
  if (status_.ok()) status_ = status;
}

std::vector<const Value*> Fields::Unknown() const {
  std::vector<const Value*> unknown;
  if (table_.kind != Value::Kind::kTable) return unknown;
  for (const Value& entry : table_.items) {
    if (std::ranges::find(known_, entry.key) == known_.end()) unknown.push_back(&entry);
  }
  return unknown;
}

Status Fields::Finish() const {
  const std::vector<const Value*> unknown = Unknown();
  if (unknown.empty()) return status_;
  const std::vector<std::string_view> known(known_.begin(), known_.end());
  return unknown[0]->Fault("no such key here; " + Hint(unknown[0]->key, known));
}

}  // namespace heddle::simulator
