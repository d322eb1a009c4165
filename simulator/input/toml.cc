#include <toml++/toml.h>

#include "simulator/input/value.h"

namespace heddle::simulator {
namespace {

// Past this, toml++ is slow: it searches its lists of tables one by one.
constexpr size_t kMaxTomlBytes = size_t{4} << 20;

// toml++ recurses for each dot in a key, with no limit of its own.
Status CheckDots(const Source& source) {
  constexpr int kMaxDots = 1000;
  int line = 1;
  int dots = 0;
  for (const char byte : source.text) {
    if (byte == '\n') ++line;
    if (byte == '\n' || byte == ',') dots = 0;
    if (byte == '.' && ++dots > kMaxDots) {
      return Error(Code::kInvalid, "{}: it is nested too deeply", source.At(line));
    }
  }
  return {};
}

Result<Value> Convert(const toml::node& node, std::string_view key, const Source& source,
                      int depth) {
  Value value{.kind = Value::Kind::kScalar,
              .line = static_cast<int>(node.source().begin.line),
              .source = &source,
              .key = std::string(key)};
  if (depth > Value::kMaxDepth) return value.Fault("it is nested too deeply");
  if (const toml::table* table = node.as_table()) {
    value.kind = Value::Kind::kTable;
    for (const auto& [name, item] : *table) {
      ASSIGN_OR_RETURN(value.items.emplace_back(), Convert(item, name.str(), source, depth + 1));
    }
  } else if (const toml::array* list = node.as_array()) {
    value.kind = Value::Kind::kList;
    for (const toml::node& item : *list) {
      ASSIGN_OR_RETURN(value.items.emplace_back(), Convert(item, key, source, depth + 1));
    }
  } else if (const auto* text = node.as_string()) {
    value.text = text->get();
  } else if (const auto* whole = node.as_integer()) {
    value.text = std::to_string(whole->get());
  } else if (const auto* real = node.as_floating_point()) {
    value.text = fmt::format("{}", real->get());
  } else if (const auto* flag = node.as_boolean()) {
    value.text = fmt::format("{}", flag->get());
  } else {
    return value.Fault("times count from the start of the run, and are written like \"90s\"");
  }
  return value;
}

}  // namespace

Result<Value> ParseToml(const Source& source) {
  if (source.text.size() > kMaxTomlBytes) {
    return Error(Code::kInvalid, "{}: a workload file may have at most {} MiB", source.name,
                 kMaxTomlBytes >> 20);
  }
  RETURN_IF_ERROR(CheckDots(source));
  try {
    return Convert(toml::parse(source.text), "", source, 0);
  } catch (const toml::parse_error& error) {
    return Error(Code::kInvalid, "{}: {}", source.At(static_cast<int>(error.source().begin.line)),
                 error.description());
  }
}

}  // namespace heddle::simulator
