#pragma once

#include <functional>
#include <string>

#include "common/status.h"

struct Gsasl_session;

namespace heddle::rpc {

// The password of the token with this identifier, if it is one that the server accepts.
using PasswordLookup = std::function<Result<std::string>(const std::string& identifier)>;

// The server's side of one SASL DIGEST-MD5 exchange, in which a client proves that it holds a
// token.
class DigestMd5 {
 public:
  static constexpr const char* kRealm = "default";

  explicit DigestMd5(PasswordLookup lookup);
  DigestMd5(const DigestMd5&) = delete;
  DigestMd5& operator=(const DigestMd5&) = delete;
  ~DigestMd5();

  // Given nothing, returns the challenge. Given the client's response, returns the server's proof.
  Result<std::string> Step(const std::string& input);

  // Of the token. Trust it only after the second step has succeeded.
  const std::string& identifier() const { return identifier_; }

  // For GNU SASL to call back.
  int SupplyPassword();

 private:
  PasswordLookup lookup_;
  Gsasl_session* session_ = nullptr;
  std::string identifier_;
  Status refusal_;
};

}  // namespace heddle::rpc
