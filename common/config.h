#pragma once

#include <functional>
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
    std::string origin;  // "file:line", or "-D".
    std::string file;    // The name of the site file that holds it or includes it. Empty for -D.
    std::string written_name;  // It may be an old name of the key.
  };
  using Entries = std::map<std::string, Entry, std::less<>>;
  using KeyTest = std::function<bool(std::string_view key)>;

  // Reads those of `file_names` that exist in `folder`. Later files override earlier ones.
  static Result<Config> Load(const fs::path& folder, std::span<const std::string_view> file_names);

  // The same, with whatever can be read. The faults that would fail Load() are in errors().
  static Config LoadDespiteFaults(const fs::path& folder,
                                  std::span<const std::string_view> file_names);

  // Reads one more file of the folder, if it exists. Keys that are `out_of_place` in it set
  // nothing, and go to set_aside().
  Status Add(std::string_view file_name, const KeyTest& out_of_place = nullptr);

  // The name that Hadoop now uses for `key`. Entries are kept under it.
  static std::string_view CurrentName(std::string_view key);

  // What Load() and Override() would give now.
  Result<Config> Reload() const;

  // Applies "key=value" from a command line. It overrides even a final value, and later files.
  Status Override(std::string_view assignment);

  // Null unless the site sets `key`.
  const Entry* Find(std::string_view key) const;

  // The site's value or the declared default, with each ${variable} that is bound replaced.
  // The names of those variables are added to `variables`.
  Result<std::optional<std::string>> Get(std::string_view key,
                                         std::vector<std::string>* variables = nullptr) const;

  // The same, without the space around the value or around that of any variable in it.
  Result<std::optional<std::string>> GetTrimmed(
      std::string_view key, std::vector<std::string>* variables = nullptr) const;

  const fs::path& folder() const { return folder_; }
  const std::vector<std::string>& file_names() const { return file_names_; }  // Load()'s.
  const Entries& entries() const { return entries_; }
  const Entries& set_aside() const { return set_aside_; }
  const std::vector<std::string>& errors() const { return errors_; }

  // Things that Hadoop would let pass, but that the operator should hear of.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  class Loader;

  Result<std::optional<std::string>> Expand(std::string_view key, bool trim,
                                            std::vector<std::string>* variables) const;
  std::optional<std::string> Unexpanded(std::string_view key) const;
  std::optional<std::string> Variable(std::string_view name) const;

  fs::path folder_;
  std::vector<std::string> file_names_;
  std::vector<std::string> overrides_;
  Entries entries_;
  Entries set_aside_;
  std::map<std::string, std::string> finals_;  // Where each key was made final.
  std::vector<std::string> warnings_;
  std::vector<std::string> errors_;
};

// A variable of this process.
std::optional<std::string> Environment(std::string_view name);

// Where state is kept unless the site sets hadoop.tmp.dir. Unlike /tmp, it outlives a reboot.
fs::path DefaultStateFolder();

}  // namespace heddle
