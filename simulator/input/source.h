#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "common/files.h"
#include "common/status.h"

namespace heddle::simulator {

// The text of one input file.
struct Source {
  static constexpr size_t kMaxBytes = size_t{1} << 30;

  // Unzips the file if it is gzipped, and drops a byte order mark. Refuses what is not text.
  static Result<Source> Read(const fs::path& path);

  // "file:line".
  std::string At(int line) const;

  std::string name;
  std::string text;
};

}  // namespace heddle::simulator
