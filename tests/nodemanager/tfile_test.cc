#include "nodemanager/logs/tfile.h"

#include <fcntl.h>

#include <map>

#include "support/support.h"

namespace heddle::nodemanager {
namespace {

using Records = std::map<std::string, std::string>;

Result<Records> Read(const UniqueFd& file) {
  Records records;
  RETURN_IF_ERROR(ReadTFile(file, [&](const std::string& key, const ValueReader& read) {
    for (std::string piece; !(piece = read(100'000)).empty();) records[key] += piece;
  }));
  return records;
}

// Hadoop's own reader is the judge in the end-to-end tests.
TEST(TFileTest, EachFormOfNumberComesBackAndDamageIsNoticed) {
  const TempFolder folder;
  Records records;
  for (const size_t size : {1, 32, 33, 128, 5120, 5121, 1 << 20, (1 << 20) + 1}) {
    records[std::to_string(size)] = std::string(size, static_cast<char>(size));
  }
  for (const bool compresses : {false, true}) {
    const UniqueFd file = std::move(*Open(folder.path() / "logs", O_RDWR | O_CREAT | O_TRUNC));
    TFileWriter writer(file, compresses);
    for (const auto& [key, value] : records) {
      writer.StartRecord(key);
      writer.AddToValue(value);
    }
    ASSERT_OK(writer.Finish());
    EXPECT_TRUE(*Read(file) == records);

    ASSERT_EQ(pwrite(file.get(), "\x84\x7f\x7f\x7f\x7f\x7f", 6, 20), 6);
    EXPECT_THAT(Read(file), Fails(Code::kFailed, "not a whole TFile"));
    ASSERT_EQ(ftruncate(file.get(), 30), 0);
    EXPECT_THAT(Read(file), Fails(Code::kFailed, "not a whole TFile"));
  }
}

}  // namespace
}  // namespace heddle::nodemanager
