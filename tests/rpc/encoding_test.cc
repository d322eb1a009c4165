#include "rpc/convert.h"
#include "rpc/security/credentials.h"
#include "rpc/writable.h"
#include "support/support.h"

namespace heddle::rpc {
namespace {

using namespace std::string_literals;  // NOLINT(google-build-using-namespace)

TEST(WritableTest, VIntsAreHadoops) {
  const std::map<int64_t, std::string> cases = {
      {0, "\0"s},
      {127, "\x7F"},
      {-112, "\x90"},
      {128, "\x8F\x80"},
      {-113, "\x87\x70"},
      {65536, "\x8D\x01\0\0"s},
      {INT64_MAX, "\x88\x7F\xFF\xFF\xFF\xFF\xFF\xFF\xFF"},
      {INT64_MIN, "\x80\x7F\xFF\xFF\xFF\xFF\xFF\xFF\xFF"},
  };
  for (const auto& [value, bytes] : cases) {
    std::string written;
    AppendVInt(written, value);
    EXPECT_EQ(written, bytes);
    EXPECT_EQ(WritableReader(bytes).VInt(), value);
  }
}

const std::string kCredentials = "HDTS\0\1\1a\1i\1p\1k\0\1\1s\2xy"s;

TEST(CredentialsTest, BothFormatsAreReadAndTheOlderIsWritten) {
  const Result<hadoop::Credentials> credentials = ParseCredentials(kCredentials);
  ASSERT_OK(credentials);
  EXPECT_EQ(credentials->tokens(0).token().kind(), "k");
  EXPECT_EQ(credentials->secrets(0).secret(), "xy");

  const std::string message = credentials->SerializeAsString();
  const std::string newer = "HDTS\1"s + static_cast<char>(message.size()) + message;
  EXPECT_EQ(SerializeCredentials(*ParseCredentials(newer)), kCredentials);
  EXPECT_EQ(SerializeCredentials(*ParseCredentials("")), "HDTS\0\0\0"s);
}

TEST(CredentialsTest, EveryTruncationIsRefused) {
  for (size_t size = 1; size < kCredentials.size(); ++size) {
    EXPECT_THAT(ParseCredentials(kCredentials.substr(0, size)),
                Fails(Code::kInvalid, "credentials"));
  }
  EXPECT_THAT(ParseCredentials("HDTS\0\xFF"s), Fails(Code::kInvalid, "-1 entries"));
}

TEST(ConvertTest, AnUnknownResourceTypeIsRefusedUnlessNoneIsAskedFor) {
  hadoop::Resource resource = ToWire(Resources(512, 2), {});
  hadoop::ResourceInformation& gpu = *resource.add_resource_value_map();
  gpu.set_key("gpu");
  EXPECT_EQ(*FromWire(resource, {}), Resources(512, 2));
  gpu.set_value(1);
  EXPECT_THAT(FromWire(resource, {}), Fails(Code::kInvalidResourceRequest, "'gpu'"));
}

TEST(ConvertTest, OnlyBrokenCharactersAreReplaced) { EXPECT_EQ(ValidUtf8("é\xFFx\xC3"), "é?x?"); }

}  // namespace
}  // namespace heddle::rpc
