// HTTP, through libcurl. Calls block, and each thread keeps its connections for its next call.

#pragma once

#include <optional>
#include <string>

#include "nodemanager/localizer/unpack.h"

namespace heddle::nodemanager {

// Call it before there are threads.
void PrepareDownloads();

struct Download {
  std::string url;
  fs::path file;  // For the body of a success. If this is empty, the body is in the reply.
  bool may_use_proxy = false;
  // If set, it is a PUT of that file, or with an empty path of nothing.
  std::optional<fs::path> upload;
};

struct HttpAnswer {
  int status = 0;
  std::string body;
};

// Follows redirects. Fails with kUnavailable if no whole reply came.
Result<HttpAnswer> Get(const Download& download, const UnpackLimits& limits);

// For one part of a URL. Slashes stay.
std::string EscapeUrl(std::string_view text);

}  // namespace heddle::nodemanager
