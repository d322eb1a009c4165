#include "rpc/http/request.h"

#include <limits>

#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/url/parse.hpp>

#include "common/text.h"

namespace heddle::rpc {

namespace http = boost::beast::http;

std::string HttpRequest::Header(const std::string& name) const {
  const auto header = headers.find(name);
  return header == headers.end() ? "" : header->second;
}

std::optional<std::vector<std::string>> HttpRequest::Match(std::string_view pattern) const {
  const std::vector<std::string> wanted = Split(pattern, '/');
  if (wanted.size() != path.size()) return std::nullopt;
  std::vector<std::string> names;
  for (size_t i = 0; i < path.size(); ++i) {
    if (wanted[i] == "*") {
      names.push_back(path[i]);
    } else if (wanted[i] != path[i]) {
      return std::nullopt;
    }
  }
  return names;
}

Result<std::optional<HttpRequest>> TakeHttpRequest(std::string& input, uint32_t max_bytes) {
  http::request_parser<http::empty_body> parser;
  parser.header_limit(max_bytes);
  parser.body_limit(std::numeric_limits<uint64_t>::max());  // It is not read here.
  boost::beast::error_code error;
  const size_t size = parser.put(boost::asio::buffer(input), error);
  if (error == http::error::need_more) return std::optional<HttpRequest>();
  if (error) return Error(Code::kInvalid, "The request is not valid HTTP: {}", error.message());
  input.erase(0, size);

  const auto& head = parser.get();
  HttpRequest request{head.method_string(), head.target(), {}, !parser.is_done()};
  for (const auto& field : head)
    request.headers.emplace(ToLower(field.name_string()), field.value());
  if (const auto url = boost::urls::parse_origin_form(request.target)) {
    for (const std::string& part : url->segments()) request.path.push_back(part);
    for (const auto& parameter : url->params()) request.parameters[parameter.key] = parameter.value;
  }
  return std::optional(std::move(request));
}

}  // namespace heddle::rpc
