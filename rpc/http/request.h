#pragma once

#include <map>
#include <optional>
#include <string>

#include "common/status.h"

namespace heddle::rpc {

// The head of a request.
struct HttpRequest {
  // Blank if there is none. `name` must be in lower case.
  std::string Header(const std::string& name) const;

  std::string method;
  std::string target;
  std::map<std::string, std::string> headers;
  bool has_body = false;  // It follows in the input.
};

// Takes a head from the start of `input`, if the whole of it is there.
Result<std::optional<HttpRequest>> TakeHttpRequest(std::string& input, uint32_t max_bytes);

}  // namespace heddle::rpc
