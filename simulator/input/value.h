// TOML and JSON as one kind of tree, so that both are read, and faulted, in one way.

#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "common/status.h"
#include "simulator/input/source.h"

namespace heddle::simulator {

// It must not outlive its source.
struct Value {
  enum class Kind { kScalar, kList, kTable };

  static constexpr int kMaxDepth = 32;

  // A table's entry, or null.
  const Value* Find(std::string_view name) const;

  std::string Where() const { return source->At(line); }
  // "file:line: key: `message`".
  Status Fault(std::string_view message) const;

  Kind kind = Kind::kTable;
  int line = 0;
  const Source* source = nullptr;
  std::string key;   // The items of a list have the list's.
  std::string text;  // Of a scalar, whether it was written as a string, a number or a boolean.
  std::vector<Value> items;
};

Result<Value> ParseToml(const Source& source);

// Visits each of a run of JSON objects, or of a list of them. Nulls are left out.
Status ForEachJsonObject(const Source& source, const std::function<Status(const Value&)>& visit);

}  // namespace heddle::simulator
