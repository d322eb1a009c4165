#include <zlib.h>

#include "nodemanager/shuffle/map_output.h"
#include "nodemanager/shuffle/request.h"
#include "rpc/writable.h"
#include "support/support.h"

namespace heddle::nodemanager {
namespace {

std::string Request(std::string_view query, std::string_view method = "GET") {
  return fmt::format(
      "{} /mapOutput?{} HTTP/1.1\r\nname: mapreduce\r\nversion: 1.0.0\r\nurlhash: h\r\n\r\n",
      method, query);
}

Status Refusal(std::string input) { return TakeShuffleRequest(input).status(); }

TEST(ShuffleRequestTest, TakesOneWholeRequestAtATime) {
  std::string input = Request("job=j&dag=1&reduce=3&map=a,b&keepAlive=true") + "GET /";
  const ShuffleRequest request = TakeShuffleRequest(input)->value();
  EXPECT_THAT(request.maps, testing::ElementsAre("a", "b"));
  EXPECT_EQ(request.reduce, 3);
  EXPECT_TRUE(request.keep_alive);
  EXPECT_FALSE(TakeShuffleRequest(input)->has_value());
  EXPECT_EQ(input, "GET /");
}

TEST(ShuffleRequestTest, RefusesWhatIsWrong) {
  for (const char* map : {"..", "a%2Fb", "a%00"}) {
    EXPECT_THAT(Refusal(Request(fmt::format("job=j&reduce=0&map={}", map))),
                Fails(Code::kInvalid, "plain name"));
  }
  EXPECT_THAT(Refusal(Request("job=j&reduce=-1&map=a")), Fails(Code::kInvalid, "from 0 up"));
  EXPECT_THAT(Refusal(Request("", "POST")), Fails(Code::kUnsupported, "GET"));
  EXPECT_THAT(Refusal("GET / HTTP/1.1\r\n\r\n"), Fails(Code::kInvalid, "version"));
  EXPECT_THAT(Refusal("GET /" + std::string(ShuffleRequest::kMaxBytes, 'a')),
              Fails(Code::kInvalid, "limit"));
}

TEST(MapOutputTest, ChecksTheIndexAndSwapsItsLengths) {
  std::string index;
  for (const int value : {0, 9, 4, 4, 8, 6, 10, 1, 1}) rpc::AppendBigEndian(index, value, 8);
  rpc::AppendBigEndian(index,
                       crc32_z(0, reinterpret_cast<const Bytef*>(index.data()), index.size()), 8);
  const TempFolder folder;
  const std::vector disks = {folder.path() / "one", folder.path() / "two"};
  folder.Write("one/output/m/file.out.index", index);
  folder.Write("two/output/m/file.out", "0123456789");

  const Result<Segment> segment = FindSegment(disks, "m", 1);
  ASSERT_OK(segment);
  EXPECT_EQ(segment->header, "\1m\6\x8\1");
  EXPECT_EQ(segment->offset, 4);
  EXPECT_THAT(FindSegment(disks, "m", 2), Fails(Code::kFailed, "no whole output"));
  EXPECT_THAT(FindSegment(disks, "m", 3), Fails(Code::kFailed, "no whole output"));
  EXPECT_THAT(FindSegment(disks, "other", 0), Fails(Code::kFailed, "no file.out"));
  folder.Write("one/output/m/file.out.index", "\1" + index.substr(1));
  EXPECT_THAT(FindSegment(disks, "m", 0), Fails(Code::kFailed, "damaged"));
}

}  // namespace
}  // namespace heddle::nodemanager
