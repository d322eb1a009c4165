#include "rpc/security/crypto.h"

#include <array>
#include <deque>
#include <memory>

#include <absl/strings/escaping.h>
#include <glog/logging.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/md5.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

namespace heddle::rpc {

namespace {

// Setting a key up costs several times what signing a token does, so the last few are kept.
EVP_MAC_CTX* ContextFor(std::string_view key) {
  constexpr size_t kKeysKept = 8;
  using Context = std::unique_ptr<EVP_MAC_CTX, decltype(&EVP_MAC_CTX_free)>;
  static EVP_MAC* const kHmac = EVP_MAC_fetch(nullptr, "HMAC", nullptr);
  thread_local std::deque<std::pair<std::string, Context>> kept;
  for (const auto& [known, context] : kept) {
    if (SameSecret(known, key) && EVP_MAC_init(context.get(), nullptr, 0, nullptr) == 1)
      return context.get();
  }
  if (kept.size() == kKeysKept) kept.pop_front();
  const auto& [own, context] =
      kept.emplace_back(key, Context(EVP_MAC_CTX_new(kHmac), EVP_MAC_CTX_free));
  std::string digest = "SHA1";
  const std::array parameters = {OSSL_PARAM_construct_utf8_string("digest", digest.data(), 0),
                                 OSSL_PARAM_construct_end()};
  CHECK(EVP_MAC_init(context.get(), reinterpret_cast<const uint8_t*>(own.data()), own.size(),
                     parameters.data()) == 1);
  return context.get();
}

}  // namespace

std::string HmacSha1(std::string_view key, std::string_view data) {
  EVP_MAC_CTX* const context = ContextFor(key);
  std::string mac(SHA_DIGEST_LENGTH, '\0');
  size_t size = 0;
  CHECK(EVP_MAC_update(context, reinterpret_cast<const uint8_t*>(data.data()), data.size()) == 1 &&
        EVP_MAC_final(context, reinterpret_cast<uint8_t*>(mac.data()), &size, mac.size()) == 1);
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
