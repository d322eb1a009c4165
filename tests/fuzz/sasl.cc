// The input is the client's answer to a challenge. In it, "<nonce>" and "<response>" become what an
// honest client would send, so that the fuzzer reaches the checks behind them. No other response
// may get in.

#include <absl/strings/str_replace.h>
#include <glog/logging.h>

#include "fuzz/target.h"
#include "rpc/ipc/session.h"
#include "rpc/ipc_client.h"

namespace heddle::fuzz {
namespace {

namespace client = ipc_client;
using hadoop::RpcSasl;

std::string Between(const std::string& text, const std::string& before, char after) {
  const size_t start = text.find(before) + before.size();
  return text.substr(start, text.find(after, start) - start);
}

// With `whole_message`, the input is the RpcSasl message itself and not just its token.
bool GetsIn(std::string_view input, bool whole_message) {
  const auto any_token = [](const std::string&) { return Result<std::string>("password"); };
  rpc::IpcSession session({.find_password = any_token, .max_frame_bytes = 1 << 20});
  session.Receive(std::string(client::kSaslPreamble) +
                  client::Sasl(client::SaslMessage(RpcSasl::NEGOTIATE)));
  CHECK(session.Next().ok());
  const std::string challenge = client::Read(session.TakeOutput()).sasl.auths(0).challenge();
  const std::string honest = client::DigestResponse(challenge, "id", "password");

  const std::string answer =
      absl::StrReplaceAll(std::string(input), {{"<nonce>", Between(honest, ",nonce=\"", '"')},
                                               {"<response>", Between(honest, "response=", ',')}});
  session.Receive(
      client::Sasl(whole_message ? answer : client::SaslMessage(RpcSasl::INITIATE, answer)) +
      client::Context("") + client::Call(0, "method", ""));
  const auto call = session.Next();
  if (!call.ok()) return false;
  CHECK(input.find("<response>") != std::string_view::npos);
  CHECK(session.caller().token_identifier == "id");
  return true;
}

}  // namespace

std::vector<std::string> Seeds() {
  const std::string honest = client::DigestResponse("nonce=\"<nonce>\"", "id", "password");
  return {absl::StrReplaceAll(honest, {{Between(honest, "response=", ','), "<response>"}})};
}

bool Run(std::string_view input) {
  GetsIn(input, /*whole_message=*/true);
  return GetsIn(input, /*whole_message=*/false);
}

}  // namespace heddle::fuzz
