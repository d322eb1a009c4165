#include "nodemanager/runtime/work_folder.h"

#include <sys/stat.h>

#include "common/container_files.h"

namespace heddle::nodemanager {

Status MakeWorkFolder(const fs::path& folder, const std::map<std::string, fs::path>& resources,
                      const std::string& credentials, const std::string& script) {
  RETURN_IF_ERROR(MakeFolder(folder));
  RETURN_IF_ERROR(WriteFile(folder / kTokensFile, credentials));
  RETURN_IF_ERROR(WriteFile(folder / kScriptFile, script));
  RETURN_IF_ERROR(LinkResources(folder, resources));
  mkdir((folder / "tmp").c_str(), S_IRWXU);  // Unless a resource has the name.
  return {};
}

Status LinkResources(const fs::path& folder, const std::map<std::string, fs::path>& resources) {
  std::map<fs::path, fs::path> links;
  for (const auto& [name, target] : resources) {
    if (fs::path(name).filename() != "*") {
      links[folder / name] = target;
      continue;
    }
    for (const std::string& entry : ListFolder(target))
      links.emplace(folder / entry, target / entry);
  }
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
