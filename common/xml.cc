#include "common/xml.h"

#include <fcntl.h>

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
  if (fault.empty()) fault = fmt::format("{}: {}", line, Trim(message));
}

void OnError(void* parser, xmlError* error) {
  if (error->level < XML_ERR_ERROR) return;
  NoteFault(static_cast<xmlParserCtxt*>(parser), error->line, error->message);
}

void OnEntity(void* parser, const xmlChar* name, int type, const xmlChar* public_id,
              const xmlChar* system_id, xmlChar* content) {
  if (system_id == nullptr)
    return xmlSAX2EntityDecl(parser, name, type, public_id, nullptr, content);
  NoteFault(static_cast<xmlParserCtxt*>(parser), xmlSAX2GetLineNumber(parser),
            fmt::format("the external entity '{}' is not read; use <xi:include>", Borrow(name)));
  xmlStopParser(static_cast<xmlParserCtxt*>(parser));
}

// libxml2 limits the depth to 256.
XmlElement Copy(const xmlNode* node, const fs::path& path) {
  XmlElement element{.name = Borrow(node->name),
                     .origin = fmt::format("{}:{}", path.string(), xmlGetLineNo(node))};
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
  ASSIGN_OR_RETURN(const UniqueFd file, Open(path, O_RDONLY));
  std::string fault;
  const std::unique_ptr<xmlParserCtxt, decltype(&xmlFreeParserCtxt)> parser(xmlNewParserCtxt(),
                                                                            xmlFreeParserCtxt);
  parser->_private = &fault;
  parser->sax->serror = OnError;
  parser->sax->entityDecl = OnEntity;
  const std::unique_ptr<xmlDoc, decltype(&xmlFreeDoc)> document(
      xmlCtxtReadFd(parser.get(), file.get(), path.c_str(), nullptr,
                    XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_NOCDATA | XML_PARSE_BIG_LINES),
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
