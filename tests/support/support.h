#pragma once

#include <map>
#include <ostream>
#include <string>

#include <gmock/gmock.h>

#include "common/config.h"
#include "common/files.h"
#include "common/resources.h"
#include "common/status.h"

namespace heddle {

void PrintTo(const Status& status, std::ostream* out);
void PrintTo(const Resources& amounts, std::ostream* out);

inline const Status& StatusOf(const Status& status) { return status; }

template <typename T>
const Status& StatusOf(const Result<T>& result) {
  return result.status();
}

MATCHER(IsOk, "") {
  *result_listener << StatusOf(arg).message();
  return StatusOf(arg).ok();
}

MATCHER_P2(Fails, code, words, "") {
  const Status& status = StatusOf(arg);
  *result_listener << testing::PrintToString(status);
  return status.code() == code && status.message().find(words) != std::string::npos;
}

#define ASSERT_OK(expression) ASSERT_THAT(expression, ::heddle::IsOk())
#define EXPECT_OK(expression) EXPECT_THAT(expression, ::heddle::IsOk())

class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const fs::path& path() const { return path_; }

  // Makes the folders on the way.
  fs::path Write(const fs::path& name, std::string_view content) const;
  std::string Read(const fs::path& name) const;

 private:
  fs::path path_;
};

using SettingsMap = std::map<std::string, std::string>;

// With `folder` as its configuration folder.
Config ConfigOf(const TempFolder& folder, const SettingsMap& settings);

}  // namespace heddle
