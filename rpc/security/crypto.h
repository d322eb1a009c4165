#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "common/status.h"

namespace heddle::rpc {

std::string HmacSha1(std::string_view key, std::string_view data);
std::string Md5(std::string_view data);
std::string RandomBytes(size_t size);

// Takes the same time wherever they differ.
bool SameSecret(std::string_view a, std::string_view b);

std::string ToBase64(const std::string& bytes);
std::optional<std::string> FromBase64(const std::string& text);

// The keys that one kind of token may be signed with, by id.
using SigningKeys = std::map<int32_t, std::string>;

// The password that a token must have, if its `identifier` names the key `key_id`.
Result<std::string> TokenPassword(const SigningKeys& keys, int32_t key_id,
                                  std::string_view identifier);

// Checks that a token has that password.
Status VerifyToken(const SigningKeys& keys, int32_t key_id, std::string_view identifier,
                   std::string_view password);

}  // namespace heddle::rpc
