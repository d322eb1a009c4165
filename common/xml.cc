#include "common/xml.h"

#include <fcntl.h>

#include <algorithm>
#include <limits>
#include <memory>

#include <libxml/SAX2.h>
#include <libxml/parser.h>

#include "common/text.h"

namespace heddle {
namespace {

std::string Borrow(const xmlChar* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

std::string Take(xmlChar* text) {
  std::string copy = Borrow(text);
  xmlFree(text);
  return copy;
}

// The first fault is the one to show: the rest follow from it.
void NoteFault(xmlParserCtxt* parser, int line, std::string_view message) {
  auto& fault = *static_cast<std::string*>(parser->_private);
  if (fault.empty()) fault = fmt::format("{}: {}", line, Join(Split(message, '\n'), " "));
}

void OnError(void* parser, xmlError* error) {
  if (error->level < XML_ERR_ERROR) return;
  const bool is_bomb = error->code == XML_ERR_ENTITY_LOOP;
  NoteFault(static_cast<xmlParserCtxt*>(parser), error->line,
            is_bomb ? "its entities loop, or expand too far" : error->message);
}

void OnEntity(void* parser, const xmlChar* name, int type, const xmlChar* public_id,
              const xmlChar* system_id, xmlChar* content) {
  if (system_id == nullptr)
    return xmlSAX2EntityDecl(parser, name, type, public_id, nullptr, content);
  NoteFault(static_cast<xmlParserCtxt*>(parser), xmlSAX2GetLineNumber(parser),
            fmt::format("the external entity '{}' is not read; use <xi:include>", Borrow(name)));
  xmlStopParser(static_cast<xmlParserCtxt*>(parser));
}

// libxml2's own count is exact for an element only up to line 65535.
void OnElement(void* parser, const xmlChar* name, const xmlChar* prefix, const xmlChar* uri,
               int namespace_count, const xmlChar** namespaces, int attribute_count,
               int default_count, const xmlChar** attributes) {
  xmlSAX2StartElementNs(parser, name, prefix, uri, namespace_count, namespaces, attribute_count,
                        default_count, attributes);
  if (xmlNode* node = static_cast<xmlParserCtxt*>(parser)->node) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the field is the application's to use.
    node->_private = reinterpret_cast<void*>(intptr_t{xmlSAX2GetLineNumber(parser)});
  }
}

int64_t Line(const xmlNode* node) {
  return std::max<int64_t>(reinterpret_cast<intptr_t>(node->_private), node->line);
}

// XML allows no blank before its declaration, but templates and editors leave some. Moving them
// behind it keeps the line numbers.
void PutDeclarationFirst(std::string& bytes) {
  const size_t mark = bytes.find_first_not_of("\xEF\xBB\xBF\xFE\xFF");
  // The zeros are halves of UTF-16 characters.
  const size_t open = bytes.find_first_not_of(std::string_view(" \t\r\n\0", 5), mark);
  const size_t close = bytes.find('>', open);
  if (close == std::string::npos) return;
  std::string tag = bytes.substr(open, close - open);
  std::erase(tag, '\0');
  if (!tag.starts_with("<?xml ")) return;
  const size_t zero_before = bytes.starts_with("\xFE\xFF") ? 1 : 0;
  const size_t zero_after = bytes.starts_with("\xFF\xFE") ? 1 : 0;
  if (open < mark + zero_before || close + zero_after >= bytes.size()) return;
  char* const start = bytes.data();
  std::rotate(start + mark, start + open - zero_before, start + close + 1 + zero_after);
}

Result<std::string> ReadBytes(const fs::path& path) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);  // Fails for a folder or a pipe.
  RETURN_IF_ERROR(SystemError(error, "read " + path.string()));
  if (size > std::numeric_limits<int>::max()) {
    return Error(Code::kInvalid, "{} is too large", path.string());
  }
  ASSIGN_OR_RETURN(const UniqueFd file, Open(path, O_RDONLY));
  return ReadAt(file, 0, size);
}

// libxml2 limits the depth to 256.
XmlElement Copy(const xmlNode* node, const fs::path& path) {
  XmlElement element{.name = Borrow(node->name),
                     .origin = fmt::format("{}:{}", path.string(), Line(node))};
  for (const xmlAttr* key = node->properties; key != nullptr; key = key->next) {
    element.attributes[Borrow(key->name)] = Take(xmlGetProp(node, key->name));
  }
  for (const xmlNode* child = node->children; child != nullptr; child = child->next) {
    if (child->type == XML_ELEMENT_NODE) element.children.push_back(Copy(child, path));
    if (child->type == XML_TEXT_NODE) element.text += Borrow(child->content);
  }
  return element;
}

}  // namespace

std::optional<std::string> XmlElement::Attribute(const std::string& key) const {
  const auto found = attributes.find(key);
  return found == attributes.end() ? std::nullopt : std::optional(found->second);
}

Result<XmlElement> ReadXmlFile(const fs::path& path) {
  ASSIGN_OR_RETURN(std::string bytes, ReadBytes(path));
  if (bytes.empty()) return Error(Code::kInvalid, "{}:1: the file is empty", path.string());
  PutDeclarationFirst(bytes);
  std::string fault;
  const std::unique_ptr<xmlParserCtxt, decltype(&xmlFreeParserCtxt)> parser(xmlNewParserCtxt(),
                                                                            xmlFreeParserCtxt);
  parser->_private = &fault;
  parser->sax->serror = OnError;
  parser->sax->entityDecl = OnEntity;
  parser->sax->startElementNs = OnElement;
  const std::unique_ptr<xmlDoc, decltype(&xmlFreeDoc)> document(
      xmlCtxtReadMemory(parser.get(), bytes.data(), static_cast<int>(bytes.size()), path.c_str(),
                        nullptr, XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_NOCDATA),
      xmlFreeDoc);
  if (document == nullptr || !fault.empty()) {
    return Error(Code::kInvalid, "{}:{}", path.string(), fault.empty() ? " not XML" : fault);
  }
  return Copy(xmlDocGetRootElement(document.get()), path);
}

std::string EscapeXml(const std::string& text) {
  return Take(xmlEncodeSpecialChars(nullptr, reinterpret_cast<const xmlChar*>(text.c_str())));
}

}  // namespace heddle
