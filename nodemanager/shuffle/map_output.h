#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "common/files.h"
#include "common/status.h"

namespace heddle::nodemanager {

// One reducer's part of one map's output.
struct Segment {
  std::string header;  // What precedes the bytes on the wire.
  fs::path folder;     // The application's.
  fs::path file;       // In that.
  uint64_t offset = 0;
  uint64_t size = 0;
  UniqueFd open;  // The file. It may be closed, and opened again by its path.
};

// Looks for the map's files in each of the application's folders, and checks the index against its
// checksum and against the data. It follows no link.
Result<Segment> FindSegment(std::span<const fs::path> application_folders, const std::string& map,
                            int32_t reduce);

}  // namespace heddle::nodemanager
