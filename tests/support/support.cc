#include "support/support.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace heddle {

void PrintTo(const Status& status, std::ostream* out) {
  *out << "code " << static_cast<int>(status.code()) << ": " << status.message();
}

void PrintTo(const Resources& amounts, std::ostream* out) {
  for (int type = 0; type < Resources::kMaxTypes; ++type) *out << amounts[type] << " ";
}

TempFolder::TempFolder() {
  std::string pattern = fs::temp_directory_path() / "unit-XXXXXX";
  path_ = mkdtemp(pattern.data());
}

TempFolder::~TempFolder() { EXPECT_OK(RemoveTree(path_)); }

fs::path TempFolder::Write(const fs::path& name, std::string_view content) const {
  EXPECT_OK(MakeFolder((path_ / name).parent_path()));
  EXPECT_OK(WriteFile(path_ / name, content));
  return path_ / name;
}

std::string TempFolder::Read(const fs::path& name) const {
  std::ostringstream content;
  content << std::ifstream(path_ / name).rdbuf();
  return content.str();
}

Config ConfigOf(const TempFolder& folder, const SettingsMap& settings) {
  Config config = *Config::Load(folder.path(), {});
  for (const auto& [key, value] : settings)
    EXPECT_OK(config.Override(fmt::format("{}={}", key, value)));
  return config;
}

}  // namespace heddle
