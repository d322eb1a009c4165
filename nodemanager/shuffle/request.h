#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/status.h"

namespace heddle::nodemanager {

// A reducer's request for its part of some maps' output.
struct ShuffleRequest {
  static constexpr size_t kMaxBytes = 60 << 10;

  std::string target;    // As it was sent, which is what is signed.
  std::string url_hash;  // The signature.
  std::string job;
  std::vector<std::string> maps;  // Each is safe as a folder's name.
  int32_t reduce = 0;
  bool keep_alive = false;
};

// Takes one HTTP request off the front of `input`, if the whole of it is there. A method other than
// GET is kUnsupported, a missing signature is kDenied, and any other fault is kInvalid.
Result<std::optional<ShuffleRequest>> TakeShuffleRequest(std::string& input);

}  // namespace heddle::nodemanager
