#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/files.h"
#include "common/status.h"
#include "common/xml.h"

namespace heddle {

// The text of a site's settings, read as Hadoop's Configuration reads it. SettingsReader gives the
// values their types.
class Config {
 public:
  struct Entry {
    std::string value;   // Before expansion.
    std::string origin;  // "file:line".
  };

  // Reads those of `file_names` that exist in `folder`. Later files override earlier ones.
  static Result<Config> Load(const fs::path& folder, std::span<const std::string_view> file_names);

  // Reads one more file of the folder, if it exists.
  Status Add(std::string_view file_name);

  // What Load() and Override() would give now.
  Result<Config> Reload() const;

  // Applies "key=value" from a command line. It overrides even a final value, and later files.
  Status Override(std::string_view assignment);

  // Null unless the site sets `key`.
  const Entry* Find(std::string_view key) const;

  // The site's value or the declared default, with each ${variable} that is bound replaced.
  Result<std::optional<std::string>> Get(std::string_view key) const;

  const fs::path& folder() const { return folder_; }
  const std::map<std::string, Entry, std::less<>>& entries() const { return entries_; }

  // Things that Hadoop would let pass, but that the operator should hear of.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  Status LoadFile(const fs::path& path);
  Status LoadElement(const XmlElement& element);
  Status LoadInclude(const XmlElement& include);
  void LoadProperty(const XmlElement& property);
  std::optional<std::string> Unexpanded(std::string_view key) const;
  std::optional<std::string> Variable(std::string_view name) const;

  fs::path folder_;
  std::vector<std::string> file_names_;
  std::vector<std::string> overrides_;
  std::map<std::string, Entry, std::less<>> entries_;
  std::map<std::string, std::string> finals_;  // Where each key was made final.
  std::vector<std::string> warnings_;
  std::vector<fs::path> open_files_;  // The chain of includes being read.
  int files_read_ = 0;
};

// Where state is kept unless the site sets hadoop.tmp.dir. Unlike /tmp, it outlives a reboot.
fs::path DefaultStateFolder();

}  // namespace heddle
