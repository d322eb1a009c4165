#include "rpc/security/digest_md5.h"

#include <map>

#include <absl/strings/escaping.h>
#include <re2/re2.h>

#include "rpc/security/crypto.h"

namespace heddle::rpc {
namespace {

constexpr size_t kNonceBytes = 30;

// name=value or name="value", with commas between. No value that we read needs an escape.
Result<std::map<std::string, std::string>> ParseFields(const std::string& text) {
  static const RE2 kField(R"re(\s*([\w-]+)=(?:"([^"\\]*)"|([^",\s]*))\s*(?:,|$))re", RE2::Latin1);
  std::map<std::string, std::string> fields;
  for (re2::StringPiece rest(text); !rest.empty();) {
    std::string name;
    std::string quoted;
    std::string bare;
    if (!RE2::Consume(&rest, kField, &name, &quoted, &bare) ||
        !fields.emplace(name, quoted + bare).second) {
      return Status(Code::kDenied, "The DIGEST-MD5 response is malformed");
    }
  }
  return fields;
}

std::string HexMd5(std::string_view text) { return absl::BytesToHexString(Md5(text)); }

}  // namespace

DigestMd5::DigestMd5() : nonce_(ToBase64(RandomBytes(kNonceBytes))) {}

std::string DigestMd5::Challenge() const {
  return fmt::format(R"(realm="{}",nonce="{}",qop="auth",charset=utf-8,algorithm=md5-sess)", kRealm,
                     nonce_);
}

Result<DigestMd5::Proof> DigestMd5::Verify(const std::string& response,
                                           const PasswordLookup& find_password) const {
  ASSIGN_OR_RETURN(auto fields, ParseFields(response));
  // Hadoop sends the identifier as the user's name, and uses both it and the password in base64.
  const std::string& user = fields["username"];
  std::string identifier = FromBase64(user).value_or("");
  ASSIGN_OR_RETURN(const std::string password, find_password(identifier));

  // All else that goes in is the server's own value, so a client that used another fails.
  const std::string& client_nonce = fields["cnonce"];
  const std::string secret = Md5(fmt::format("{}:{}:{}", user, kRealm, ToBase64(password)));
  const std::string key = HexMd5(fmt::format("{}:{}:{}", secret, nonce_, client_nonce));
  const auto digest = [&](std::string_view method) {
    return HexMd5(fmt::format("{}:{}:00000001:{}:auth:{}", key, nonce_, client_nonce,
                              HexMd5(fmt::format("{}:/{}", method, kRealm))));
  };
  if (!SameSecret(fields["response"], digest("AUTHENTICATE"))) {
    return Status(Code::kDenied, "The token was not accepted: its DIGEST-MD5 response is wrong");
  }
  return Proof{std::move(identifier), "rspauth=" + digest("")};
}

}  // namespace heddle::rpc
