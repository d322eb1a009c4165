#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/status.h"

namespace heddle::rpc {

struct HttpRequest {
  // Blank if there is none. `name` must be in lower case.
  std::string Header(const std::string& name) const;
  // The same. The values of one that is repeated have commas between.
  std::string Parameter(const std::string& name) const;
  bool is_read() const { return method == "GET" || method == "HEAD"; }
  // Whether a browser means to show the answer as a page.
  bool is_navigation() const { return headers.contains("upgrade-insecure-requests"); }
  // If its path is like `pattern`, the parts that stand where that has "*".
  std::optional<std::vector<std::string>> Match(std::string_view pattern) const;

  std::string method;
  std::string target;
  std::map<std::string, std::string> headers;
  bool has_body = false;          // It follows in the input.
  std::vector<std::string> path;  // These two are from the target, and decoded.
  std::map<std::string, std::string> parameters;
  std::string body;  // Only an HttpReader fills it.
};

// Reads one whole request, as its bytes come.
class HttpReader {
 public:
  HttpReader(uint32_t max_head_bytes, uint64_t max_body_bytes);
  ~HttpReader();

  Result<std::optional<HttpRequest>> Take(std::string_view bytes);
  // True once, if the client waits for leave to send the body.
  bool TakeWishToContinue();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Takes a head from the start of `input`, if the whole of it is there.
Result<std::optional<HttpRequest>> TakeHttpRequest(std::string& input, uint32_t max_bytes);

}  // namespace heddle::rpc
