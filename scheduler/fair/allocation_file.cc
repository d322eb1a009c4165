#include "scheduler/fair/allocation_file.h"

#include <algorithm>
#include <map>

#include "common/text.h"
#include "common/xml.h"

namespace heddle::scheduler {
namespace {

// "2048 mb, 2 vcores" or "memory-mb=2048, vcores=2, gpu=1". What is not named is unlimited.
Result<Resources> ParseMaximum(const std::string& text, const ResourceTypes& types) {
  Resources maximum = Resources::Unlimited();
  const std::string lower = ToLower(text);
  if (text.find('=') == std::string::npos) {
    for (const auto& [type, unit] : {std::pair(0, "mb"), std::pair(1, "vcores")}) {
      const std::string_view before =
          Trim({lower.data(), std::min(lower.find(unit), lower.size())});
      const std::string_view number = before.substr(before.find_last_not_of("-0123456789") + 1);
      if (lower.find(unit) == std::string::npos || number.empty()) {
        return Error(Code::kInvalid, "'{}' is not like '2048 mb, 2 vcores'", Trim(text));
      }
      ASSIGN_OR_RETURN(maximum[type], types.ParseAmount(type, number));
    }
    return maximum;
  }
  for (const std::string& part : Split(text, ',')) {
    const std::vector<std::string> sides = Split(part, '=');
    const std::optional<int> type = sides.size() == 2 ? types.Find(sides[0]) : std::nullopt;
    if (!type) return Error(Code::kInvalid, "'{}' is not a resource type with an amount", part);
    ASSIGN_OR_RETURN(maximum[*type], types.ParseAmount(*type, sides[1]));
  }
  return maximum;
}

class Parser {
 public:
  Parser(const ResourceTypes& types, SettingsReader& reader) : types_(types), reader_(reader) {}

  void ReadChildren(const XmlElement& element, QueueSpec& queue) {
    for (const XmlElement& child : element.children) {
      const bool top_level = element.name == "allocations";
      if (const Status status = Read(child, queue, top_level); !status.ok()) {
        reader_.AddError(status.In(child.origin).message());
      }
    }
  }

  // One for each kind of element, so that they do not bury the errors.
  void Warn() {
    for (const auto& [name, origins] : ignored_) {
      reader_.AddWarning(fmt::format(
          "{}: this <{}>{} has no effect{}", origins[0], name,
          name == "maxResources" ? " in percent" : "",
          origins.size() > 1 ? fmt::format(", nor have {} more", origins.size() - 1) : ""));
    }
  }

 private:
  Status Read(const XmlElement& element, QueueSpec& queue, bool top_level) {
    if (element.name == "queue" || element.name == "pool") {
      return ReadQueue(element, queue, top_level);
    }
    if (element.name == "weight" && !top_level) {
      queue.weight = ParseDouble(element.text).value_or(-1);
      if (queue.weight >= 0) return {};
      return Error(Code::kInvalid, "the weight '{}' is not a number from 0 up", Trim(element.text));
    }
    if (element.name == "maxResources" && !top_level &&
        element.text.find('%') == std::string::npos) {
      ASSIGN_OR_RETURN(queue.maximum, ParseMaximum(element.text, types_));
      return {};
    }
    ignored_[element.name].push_back(element.origin);
    return {};
  }

  Status ReadQueue(const XmlElement& element, QueueSpec& parent, bool top_level) {
    const std::string name(Trim(element.Attribute("name").value_or("")));
    if (name.empty() || name.find('.') != std::string::npos) {
      return Error(Code::kInvalid, "a queue needs a name with no dot in it, not '{}'", name);
    }
    if (top_level && ToLower(name) == "root") {
      ReadChildren(element, parent);
      return {};
    }
    parent.is_parent = true;
    auto queue = std::ranges::find(parent.children, name, &QueueSpec::name);
    if (queue == parent.children.end()) queue = parent.children.insert(queue, {.name = name});
    if (element.Attribute("type") == "parent") queue->is_parent = true;
    ReadChildren(element, *queue);
    return {};
  }

  const ResourceTypes& types_;
  SettingsReader& reader_;
  std::map<std::string, std::vector<std::string>> ignored_;  // Origins, by element.
};

}  // namespace

void ReadAllocationFile(const fs::path& path, const ResourceTypes& types, SettingsReader& reader,
                        QueueSpec& root) {
  const Result<XmlElement> document = ReadXmlFile(path);
  if (!document.ok()) {
    reader.AddError(document.status().message());
  } else if (document->name != "allocations") {
    reader.AddError(document->origin + ": the outer element must be <allocations>");
  } else {
    Parser parser(types, reader);
    parser.ReadChildren(*document, root);
    parser.Warn();
  }
}

}  // namespace heddle::scheduler
