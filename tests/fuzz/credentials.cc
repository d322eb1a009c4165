// Whatever is read must come back the same after being written.

#include "rpc/security/credentials.h"

#include <glog/logging.h>

#include "fuzz/target.h"

namespace heddle::fuzz {

std::vector<std::string> Seeds() {
  using namespace std::string_literals;  // NOLINT(google-build-using-namespace)
  const std::string older = "HDTS\0\1\5alias\2id\2pw\4kind\0\1\3key\6secret"s;
  const std::string message = rpc::ParseCredentials(older)->SerializeAsString();
  return {older, "HDTS\1"s + static_cast<char>(message.size()) + message};
}

bool Run(std::string_view input) {
  std::ignore = rpc::ParseToken(input);
  const Result<hadoop::Credentials> credentials = rpc::ParseCredentials(input);
  if (!credentials.ok()) return false;
  const std::string written = rpc::SerializeCredentials(*credentials);
  CHECK(rpc::SerializeCredentials(*rpc::ParseCredentials(written)) == written);
  return true;
}

}  // namespace heddle::fuzz
