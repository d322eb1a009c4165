#include "nodemanager/shuffle/map_output.h"

#include <zlib.h>

#include "rpc/writable.h"

namespace heddle::nodemanager {
namespace {

constexpr int kLongBytes = 8;
constexpr size_t kRecordBytes = size_t{3} * kLongBytes;
constexpr size_t kMaxIndexBytes = 64 << 20;  // Over two million reducers.

struct Found {
  fs::path folder;
  fs::path path;
  OpenedFile file;
};

// The data and its index need not be on the same disk.
Result<Found> FindFile(std::span<const fs::path> folders, const std::string& map,
                       const char* name) {
  for (const fs::path& folder : folders) {
    fs::path path = fs::path("output") / map / name;
    Result<OpenedFile> file = OpenRegularFileIn(folder, path);
    if (file.ok()) return Found{folder, std::move(path), std::move(*file)};
  }
  return Error(Code::kFailed, "The node has no {} of {}", name, map);
}

}  // namespace

Result<Segment> FindSegment(std::span<const fs::path> application_folders, const std::string& map,
                            int32_t reduce) {
  ASSIGN_OR_RETURN(Found data, FindFile(application_folders, map, "file.out"));
  ASSIGN_OR_RETURN(const Found index, FindFile(application_folders, map, "file.out.index"));
  ASSIGN_OR_RETURN(const std::string bytes,
                   ReadAt(index.file.fd, 0, std::min(index.file.size, kMaxIndexBytes)));

  rpc::WritableReader whole(bytes);
  const std::string_view records = whole.Bytes(bytes.size() / kRecordBytes * kRecordBytes);
  const uint64_t checksum = whole.BigEndian(kLongBytes);
  if (!whole.ok() ||
      checksum != crc32_z(0, reinterpret_cast<const Bytef*>(records.data()), records.size())) {
    return Error(Code::kFailed, "The index of {} is damaged", map);
  }

  rpc::WritableReader record(records);
  record.Bytes(reduce * kRecordBytes);
  Segment segment{.folder = data.folder, .file = data.path, .offset = record.BigEndian(kLongBytes)};
  const uint64_t raw_size = record.BigEndian(kLongBytes);
  segment.size = record.BigEndian(kLongBytes);
  if (!record.ok() || segment.offset > data.file.size ||
      segment.size > data.file.size - segment.offset) {
    return Error(Code::kFailed, "{} has no whole output for reducer {}", map, reduce);
  }
  rpc::AppendText(segment.header, map);
  rpc::AppendVInt(segment.header, static_cast<int64_t>(segment.size));  // The index has it last.
  rpc::AppendVInt(segment.header, static_cast<int64_t>(raw_size));
  rpc::AppendVInt(segment.header, reduce);
  segment.open = std::move(data.file.fd);
  return segment;
}

}  // namespace heddle::nodemanager
