#include "simulator/input/source.h"

#include <memory>

#include <zlib.h>

namespace heddle::simulator {

Result<Source> Source::Read(const fs::path& path) {
  Source source{.name = path.string()};
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) return ErrnoError("open " + source.name);

  std::string buffer(size_t{1} << 16, '\0');
  while (const size_t size = gzfread(buffer.data(), 1, buffer.size(), file.get())) {
    const std::string_view piece(buffer.data(), size);
    if (piece.find('\0') != std::string_view::npos) {
      return Error(Code::kInvalid, "{}: it is not text; save it as UTF-8, gzipped or not",
                   source.name);
    }
    if (source.text.size() + size > kMaxBytes) {
      return Error(Code::kInvalid, "{}: it has more than {} MiB of text; split it into parts",
                   source.name, kMaxBytes >> 20);
    }
    source.text += piece;
  }
  int error = Z_OK;
  const char* words = gzerror(file.get(), &error);  // They begin with the path.
  if (error != Z_OK) return Error(Code::kInvalid, "Cannot read {}", words);

  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (source.text.starts_with(kByteOrderMark)) source.text.erase(0, kByteOrderMark.size());
  return source;
}

std::string Source::At(int line) const { return fmt::format("{}:{}", name, line); }

}  // namespace heddle::simulator
