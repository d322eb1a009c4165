#include "rpc/security/crypto.h"

#include <absl/strings/escaping.h>
#include <glog/logging.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/md5.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

namespace heddle::rpc {

std::string HmacSha1(std::string_view key, std::string_view data) {
  std::string mac(SHA_DIGEST_LENGTH, '\0');
  CHECK(HMAC(EVP_sha1(), key.empty() ? "" : key.data(), static_cast<int>(key.size()),
             reinterpret_cast<const uint8_t*>(data.data()), data.size(),
             reinterpret_cast<uint8_t*>(mac.data()), nullptr) != nullptr);
  return mac;
}

std::string Md5(std::string_view data) {
  std::string digest(MD5_DIGEST_LENGTH, '\0');
  CHECK(EVP_Digest(data.data(), data.size(), reinterpret_cast<uint8_t*>(digest.data()), nullptr,
                   EVP_md5(), nullptr) == 1);
  return digest;
}

std::string RandomBytes(size_t size) {
  std::string bytes(size, '\0');
  CHECK(RAND_bytes(reinterpret_cast<uint8_t*>(bytes.data()), static_cast<int>(size)) == 1);
  return bytes;
}

bool SameSecret(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

std::string ToBase64(const std::string& bytes) { return absl::Base64Escape(bytes); }

std::optional<std::string> FromBase64(const std::string& text) {
  std::string bytes;
  return absl::Base64Unescape(text, &bytes) ? std::optional(bytes) : std::nullopt;
}

Result<std::string> TokenPassword(const SigningKeys& keys, int32_t key_id,
                                  std::string_view identifier) {
  const auto key = keys.find(key_id);
  if (key != keys.end()) return HmacSha1(key->second, identifier);
  return Error(Code::kInvalidToken,
               "The token's key {} is unknown: it has expired, or is another ResourceManager's",
               key_id);
}

Status VerifyToken(const SigningKeys& keys, int32_t key_id, std::string_view identifier,
                   std::string_view password) {
  ASSIGN_OR_RETURN(const std::string expected, TokenPassword(keys, key_id, identifier));
  if (SameSecret(password, expected)) return {};
  return {Code::kInvalidToken, "The token's password is wrong"};
}

}  // namespace heddle::rpc
