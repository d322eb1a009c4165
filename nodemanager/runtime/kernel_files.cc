#include "nodemanager/runtime/kernel_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

namespace heddle::nodemanager {

std::string ReadKernelFile(const fs::path& path) {
  const UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  std::array<char, 4096> buffer;
  for (ssize_t size = 0; (size = read(file.get(), buffer.data(), buffer.size())) > 0;) {
    text.append(buffer.data(), size);
  }
  return text;
}

int64_t NumberAfter(std::string_view label, const std::string& text) {
  const size_t line = ("\n" + text).find(fmt::format("\n{}", label));
  return line == std::string::npos ? 0 : std::strtoll(&text[line + label.size()], nullptr, 10);
}

}  // namespace heddle::nodemanager
