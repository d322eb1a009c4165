#include "rpc/ipc_client.h"

#include <absl/strings/escaping.h>

#include "rpc/reply.h"
#include "rpc/security/crypto.h"
#include "rpc/writable.h"

namespace heddle::ipc_client {
namespace {

using rpc::Md5;

std::string HexMd5(const std::string& text) { return absl::BytesToHexString(Md5(text)); }

std::string Delimited(const std::string& bytes) {
  std::string out;
  size_t size = bytes.size();
  for (; size > 0x7F; size >>= 7) out.push_back(static_cast<char>(size | 0x80));
  return out + static_cast<char>(size) + bytes;
}

}  // namespace

std::string Frame(int32_t call_id, const std::vector<std::string>& parts) {
  hadoop::RpcRequestHeader header;
  header.set_rpc_kind(hadoop::RPC_PROTOCOL_BUFFER);
  header.set_call_id(call_id);
  header.set_client_id("client");
  std::string payload = Delimited(header.SerializeAsString());
  for (const std::string& part : parts) payload += Delimited(part);
  std::string frame;
  rpc::AppendBigEndian(frame, payload.size(), 4);
  return frame + payload;
}

std::string Context(const std::string& user) {
  hadoop::IpcConnectionContext context;
  context.mutable_user_info()->set_effective_user(user);
  return Frame(-3, {context.SerializeAsString()});
}

std::string Call(int32_t call_id, const std::string& method, const std::string& request,
                 const std::string& protocol) {
  hadoop::RequestHeader names;
  names.set_method_name(method);
  names.set_declaring_class_protocol_name(protocol);
  names.set_client_protocol_version(1);
  return Frame(call_id, {names.SerializeAsString(), request});
}

std::string SaslMessage(hadoop::RpcSasl::SaslState state, const std::string& token) {
  hadoop::RpcSasl message;
  message.set_state(state);
  message.set_token(token);
  return message.SerializeAsString();
}

std::string Sasl(const std::string& message) { return Frame(-33, {message}); }

std::string DigestResponse(const std::string& challenge, const std::string& identifier,
                           const std::string& password) {
  const size_t start = challenge.find('"', challenge.find("nonce=")) + 1;
  const std::string nonce = challenge.substr(start, challenge.find('"', start) - start);
  const std::string user = rpc::ToBase64(identifier);
  const std::string secret = Md5(user + ":default:" + rpc::ToBase64(password));
  const std::string response =
      HexMd5(fmt::format("{}:{}:00000001:c:auth:{}", HexMd5(secret + ":" + nonce + ":c"), nonce,
                         HexMd5("AUTHENTICATE:/default")));
  return fmt::format(R"(charset=utf-8,username="{}",realm="default",nonce="{}",nc=00000001,)"
                     R"(cnonce="c",digest-uri="/default",maxbuf=65536,response={},qop=auth)",
                     user, nonce, response);
}

Response Read(const std::string& bytes) {
  rpc::WritableReader all(bytes);
  rpc::WritableReader frame(all.Bytes(all.BigEndian(4)));
  Response response{*rpc::ParseMessage<hadoop::RpcResponseHeader>(frame.Delimited())};
  if (const auto sasl = rpc::ParseMessage<hadoop::RpcSasl>(frame.Delimited()); sasl.ok()) {
    response.sasl = *sasl;
  }
  return response;
}

}  // namespace heddle::ipc_client
