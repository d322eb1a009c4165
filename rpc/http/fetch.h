// HTTP as a proxy's client speaks it: to one address, and following no redirect.

#pragma once

#include <map>
#include <string>

#include "common/status.h"

namespace heddle::rpc {

struct Fetch {
  static constexpr int kTimeoutSeconds = 25;
  static constexpr size_t kMaxBodyBytes = 64 << 20;

  struct Answer {
    int status = 0;
    std::map<std::string, std::string> headers;  // Names are in lower case.
    std::string redirect;                        // A whole URL.
    std::string body;
  };

  // It blocks.
  Result<Answer> Run() const;

  std::string method;
  std::string url;
  std::string address;  // In numbers. It stands in for the URL's host.
  std::string source;   // The address to call from, if that matters.
  std::map<std::string, std::string> headers;
  std::string body;
};

}  // namespace heddle::rpc
