#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/status.h"

namespace heddle::rpc {

// The head of a request.
struct HttpRequest {
  // Blank if there is none. `name` must be in lower case.
  std::string Header(const std::string& name) const;
  // If its path is like `pattern`, the parts that stand where that has "*".
  std::optional<std::vector<std::string>> Match(std::string_view pattern) const;

  std::string method;
  std::string target;
  std::map<std::string, std::string> headers;
  bool has_body = false;          // It follows in the input.
  std::vector<std::string> path;  // These two are from the target, and decoded.
  std::map<std::string, std::string> parameters;
};

// Takes a head from the start of `input`, if the whole of it is there.
Result<std::optional<HttpRequest>> TakeHttpRequest(std::string& input, uint32_t max_bytes);

}  // namespace heddle::rpc
