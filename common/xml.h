#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/files.h"
#include "common/status.h"

namespace heddle {

// An element, with names stripped of their namespaces and text in UTF-8.
struct XmlElement {
  std::optional<std::string> Attribute(const std::string& key) const;

  std::string name;
  std::string origin;  // "file:line", for messages.
  std::map<std::string, std::string> attributes;
  std::string text;  // Its own, without its children's.
  std::vector<XmlElement> children;
};

// Returns the root element. Reads no other file: external entities are refused.
Result<XmlElement> ReadXmlFile(const fs::path& path);

// `text` as it must be written inside an element.
std::string EscapeXml(const std::string& text);

}  // namespace heddle
