#include "nodemanager/health/rules.h"

#include <sys/statvfs.h>
#include <unistd.h>

#include "common/keys.h"
#include "common/text.h"

namespace heddle::nodemanager {

HealthRules HealthRules::Read(SettingsReader& reader) {
  HealthRules rules{.checks_disks = reader.Get(keys::kDiskCheck),
                    .disk_interval = reader.Get(keys::kDiskInterval),
                    .full_percent = reader.Get(keys::kDiskFull),
                    .usable_percent = reader.Get(keys::kDiskUsable),
                    .min_free_mb = reader.Get(keys::kDiskMinFree),
                    .min_good_part = reader.Get(keys::kMinGoodDisks),
                    .scripts_come_first = reader.Get(keys::kHealthFirst)};
  for (const std::string& name : reader.Get(keys::kHealthScripts)) {
    const std::string file = reader.GetIfSet(keys::kHealthScript, name).value_or("");
    if (file.empty()) continue;
    const fs::path path = fs::absolute(reader.config().folder() / file);
    if (access(path.c_str(), X_OK) != 0) {
      reader.Warn(keys::kHealthScript.For(name), ErrnoError("run " + path.string()).message());
      continue;
    }
    Script& script = rules.scripts.emplace_back(Script{
        ShellQuote(path.native()),
        reader.GetIfSet(keys::kHealthOwnInterval, name).value_or(reader.Get(keys::kHealthInterval)),
        reader.GetIfSet(keys::kHealthOwnTimeout, name).value_or(reader.Get(keys::kHealthTimeout))});
    for (const std::string& word :
         Split(reader.GetIfSet(keys::kHealthArguments, name).value_or(""), ',')) {
      script.command += " " + ShellQuote(word);
    }
  }
  return rules;
}

std::string HealthRules::CheckDisk(const fs::path& folder, bool was_good) const {
  if (const Status made = MakeTrustedFolder(folder); !made.ok()) return made.message();
  if (struct statvfs disk{}; statvfs(folder.c_str(), &disk) == 0 && disk.f_blocks > 0) {
    const double percent =
        100 - 100 * static_cast<double>(disk.f_bavail) / static_cast<double>(disk.f_blocks);
    const auto free_mb = static_cast<int64_t>((disk.f_bavail * disk.f_frsize) >> 20);
    const bool is_recovering = !was_good && usable_percent < full_percent;
    if (const double limit = is_recovering ? usable_percent : full_percent; percent > limit) {
      return fmt::format(
          "{} is on a disk that is {:.1f}% full, with {} MB free, and the limit is {:g}%, by {}",
          folder.string(), percent, free_mb, limit,
          (is_recovering ? keys::kDiskUsable : keys::kDiskFull).name);
    }
    if (free_mb < min_free_mb) {
      return fmt::format("{} is on a disk with {} MB free, and it needs {}, by {}", folder.string(),
                         free_mb, min_free_mb, keys::kDiskMinFree.name);
    }
  }
  const fs::path probe = folder / ".heddle-probe";
  const Status written = WriteFile(probe, "?");
  unlink(probe.c_str());
  return written.message();
}

}  // namespace heddle::nodemanager
