// A stream must mean the same however it is cut, and a port that needs a token must yield no call.

#include <glog/logging.h>

#include "fuzz/target.h"
#include "rpc/ipc/session.h"
#include "rpc/ipc_client.h"
#include "rpc/security/access_policy.h"

namespace heddle::fuzz {
namespace {

namespace client = ipc_client;

// The replies to the calls in `input`, had each failed with its own name.
std::string Serve(rpc::IpcSession::Options options, std::string_view input, size_t step) {
  options.max_frame_bytes = 1 << 20;
  rpc::IpcSession session(std::move(options));
  std::string replies;
  for (size_t at = 0; at < input.size(); at += step) {
    session.Receive(input.substr(at, step));
    for (auto next = session.Next(); next.ok() && *next; next = session.Next()) {
      const rpc::IpcCall& call = **next;
      replies += rpc::EncodeIpcReply(
          call.tag, nullptr,
          Error(Code::kFailed, "{} {} {}", call.protocol, call.method, call.request));
    }
  }
  return replies;
}

}  // namespace

std::vector<std::string> Seeds() {
  const std::string calls = client::Context("alice") + client::Call(0, "one", "request") +
                            client::Frame(-4, {}) + client::Call(1, "two", "");
  const std::string negotiate = client::Sasl(client::SaslMessage(hadoop::RpcSasl::NEGOTIATE));
  return {std::string(client::kSimplePreamble) + calls,
          std::string(client::kSaslPreamble) + negotiate + calls};
}

bool Run(std::string_view input) {
  const rpc::IpcSession::Options simple{.admit_user = [](const rpc::Claim& claim) {
    return rpc::AccessPolicy().Admit(0, claim.user);
  }};
  const std::string replies = Serve(simple, input, input.size());
  CHECK(Serve(simple, input, 1 + input.size() % 13) == replies);

  const auto any_token = [](const std::string&) { return Result<std::string>("unguessed"); };
  CHECK(Serve({.find_password = any_token}, input, input.size()).empty());
  return !replies.empty();
}

}  // namespace heddle::fuzz
