#include "nodemanager/runtime/work_folder.h"

#include "common/container_files.h"

namespace heddle::nodemanager {

Status MakeWorkFolder(const fs::path& folder, const std::map<std::string, fs::path>& resources,
                      const std::string& credentials, const std::string& script) {
  std::map<fs::path, fs::path> links;
  for (const auto& [name, target] : resources) {
    if (fs::path(name).filename() != "*") {
      links[folder / name] = target;
      continue;
    }
    for (const std::string& entry : ListFolder(target))
      links.emplace(folder / entry, target / entry);
  }
  RETURN_IF_ERROR(MakeFolder(links.contains(folder / "tmp") ? folder : folder / "tmp"));
  RETURN_IF_ERROR(WriteFile(folder / kTokensFile, credentials));
  RETURN_IF_ERROR(WriteFile(folder / kScriptFile, script));
  // Every folder is made before any link, so that nothing is written through one into the cache.
  for (const auto& [link, target] : links) RETURN_IF_ERROR(MakeFolder(link.parent_path()));
  for (const auto& [link, target] : links) {
    std::error_code error;
    fs::create_symlink(target, link, error);
    RETURN_IF_ERROR(SystemError(error, "make the link " + link.string()));
  }
  return {};
}

}  // namespace heddle::nodemanager
