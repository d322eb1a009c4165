#pragma once

#include <functional>
#include <string>

#include "common/status.h"

namespace heddle::rpc {

// The password of the token with this identifier, if it is one that the server accepts.
using PasswordLookup = std::function<Result<std::string>(const std::string& identifier)>;

// The server's side of one SASL DIGEST-MD5 exchange (RFC 2831), in which a client proves that it
// holds a token. It serves just what Hadoop's clients send: one realm, and no protection layer.
class DigestMd5 {
 public:
  static constexpr const char* kRealm = "default";

  struct Proof {
    std::string identifier;  // Of the token that the client holds.
    std::string reply;       // Shows the client that the server knows the token too.
  };

  DigestMd5();  // With a random nonce.
  explicit DigestMd5(std::string nonce) : nonce_(std::move(nonce)) {}

  std::string Challenge() const;
  Result<Proof> Verify(const std::string& response, const PasswordLookup& find_password) const;

 private:
  std::string nonce_;
};

}  // namespace heddle::rpc
