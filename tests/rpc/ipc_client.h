// The bytes that a Hadoop client sends, and a reader for what it gets.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "proto/hadoop/ipc.pb.h"

namespace heddle::ipc_client {

inline constexpr std::string_view kSimplePreamble{"hrpc\x09\x00\x00", 7};
inline constexpr std::string_view kSaslPreamble{"hrpc\x09\x00\xDF", 7};

// Each of `parts` is a serialized message.
std::string Frame(int32_t call_id, const std::vector<std::string>& parts);

std::string Context(const std::string& user);
std::string Call(int32_t call_id, const std::string& method, const std::string& request,
                 const std::string& protocol = "Protocol");
std::string SaslMessage(hadoop::RpcSasl::SaslState state, const std::string& token = "");
std::string Sasl(const std::string& message);

// The DIGEST-MD5 response of one who holds the token.
std::string DigestResponse(const std::string& challenge, const std::string& identifier,
                           const std::string& password);

struct Response {
  hadoop::RpcResponseHeader header;
  hadoop::RpcSasl sasl;
};

// The first frame of `bytes`.
Response Read(const std::string& bytes);

}  // namespace heddle::ipc_client
