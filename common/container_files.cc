#include "common/container_files.h"

#include <algorithm>
#include <array>

#include "common/files.h"
#include "common/text.h"

namespace heddle {

Status CheckResourceName(const std::string& name) {
  if (name == kScriptFile || name == kTokensFile) {
    return Error(Code::kInvalid, "The resource name '{}' is taken by a file of the node's", name);
  }
  if (!name.empty() && StaysInside(name)) return {};
  return Error(Code::kInvalid, "The resource name '{}' is not a path inside the working folder",
               Truncate(name, 200));
}

bool IsArchiveName(const std::string& path) {
  constexpr std::array kSuffixes = {".jar", ".zip", ".tar", ".tar.gz", ".tgz"};
  const std::string name = ToLower(path);
  return std::ranges::any_of(kSuffixes, [&](const char* suffix) { return name.ends_with(suffix); });
}

}  // namespace heddle
