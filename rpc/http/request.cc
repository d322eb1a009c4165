#include "rpc/http/request.h"

#include <limits>

#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/url/parse.hpp>

#include "common/text.h"

namespace heddle::rpc {
namespace {

namespace http = boost::beast::http;

Status Invalid(const boost::beast::error_code& error) {
  return Error(Code::kInvalid, "The request is not valid HTTP: {}", error.message());
}

template <typename Parser>
HttpRequest ReadHead(const Parser& parser) {
  const auto& head = parser.get();
  HttpRequest request{head.method_string(), head.target(), {}, !parser.is_done()};
  for (const auto& field : head)
    request.headers.emplace(ToLower(field.name_string()), field.value());
  const auto url = boost::urls::parse_origin_form(request.target);
  if (!url) return request;
  for (const std::string& part : url->segments()) {
    if (!part.empty()) request.path.push_back(part);
  }
  for (const auto& parameter : url->params()) {
    std::string& values = request.parameters[parameter.key];
    values += (values.empty() ? "" : ",") + parameter.value;
  }
  return request;
}

}  // namespace

std::string HttpRequest::Parameter(const std::string& name) const {
  const auto parameter = parameters.find(name);
  return parameter == parameters.end() ? "" : parameter->second;
}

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
  if (error) return Invalid(error);
  input.erase(0, size);

  return std::optional(ReadHead(parser));
}

struct HttpReader::State {
  http::request_parser<http::string_body> parser;
  uint64_t max_body_bytes = 0;
  std::string input;
  bool may_continue = false;
};

HttpReader::HttpReader(uint32_t max_head_bytes, uint64_t max_body_bytes)
    : state_(std::make_unique<State>()) {
  state_->parser.header_limit(max_head_bytes);
  state_->parser.body_limit(state_->max_body_bytes = max_body_bytes);
}

HttpReader::~HttpReader() = default;

Result<std::optional<HttpRequest>> HttpReader::Take(std::string_view bytes) {
  auto& parser = state_->parser;
  std::string_view rest = state_->input += bytes;
  boost::beast::error_code error;
  while (!error && !parser.is_done() && !rest.empty()) {
    rest.remove_prefix(parser.put(boost::asio::buffer(rest.data(), rest.size()), error));
  }
  state_->input.erase(0, state_->input.size() - rest.size());
  if (error == http::error::body_limit || state_->input.size() > state_->max_body_bytes) {
    return Error(Code::kInvalid, "The body is over {} bytes", state_->max_body_bytes);
  }
  if (error && error != http::error::need_more) return Invalid(error);
  if (!parser.is_done()) return std::optional<HttpRequest>();
  HttpRequest request = ReadHead(parser);
  request.body = std::move(parser.get().body());
  return std::optional(std::move(request));
}

bool HttpReader::TakeWishToContinue() {
  return state_->parser.is_header_done() && state_->parser.get().count(http::field::expect) > 0 &&
         !std::exchange(state_->may_continue, true);
}

}  // namespace heddle::rpc
