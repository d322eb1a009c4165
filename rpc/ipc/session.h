#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "common/status.h"
#include "rpc/reply.h"
#include "rpc/security/caller.h"
#include "rpc/security/digest_md5.h"
#include "rpc/writable.h"

namespace heddle::rpc {

// On a port that takes tokens, there is only the token.
struct IpcCaller : Caller {
  std::string token_identifier;
};

// What a reply must echo.
struct IpcTag {
  int32_t call_id = -1;
  std::string client_id;
  int32_t retry_count = -1;
};

struct IpcCall {
  IpcTag tag;
  std::string_view protocol;
  std::string_view method;
  std::string_view request;
};

// The frame that answers a call, with `response` or, if that is null, with `failure`.
std::string EncodeIpcReply(const IpcTag& tag, const Message* response, const Status& failure);

// The server's side of one Hadoop IPC connection, with no I/O: bytes go in, and calls and bytes
// come out. It reads the preamble, SASL and the connection context by itself.
class IpcSession {
 public:
  // A caller that has not been let in can make the server hold no more than this.
  static constexpr size_t kMaxHandshakeFrameBytes = 64 << 10;

  // Set one of the two ways in.
  struct Options {
    PasswordLookup find_password;
    std::function<Result<Caller>(const Claim&)> admit_user;
    size_t max_frame_bytes = 0;
  };

  explicit IpcSession(Options options) : options_(std::move(options)) {}

  void Receive(std::string_view bytes);

  // The next call, if the whole of it has arrived. Its views last until the next use of the
  // session. After a failure, send TakeOutput(), which tells the client why, and close.
  Result<std::optional<IpcCall>> Next();

  // What must be sent before any reply to a later call.
  std::string TakeOutput() { return std::exchange(output_, {}); }

  bool authenticated() const { return stage_ == Stage::kCalls && refusal_.ok(); }
  const IpcCaller& caller() const { return caller_; }

 private:
  enum class Stage { kPreamble, kNegotiate, kInitiate, kContext, kCalls, kFailed };

  Result<std::optional<IpcCall>> Parse();
  Status ReadPreamble(std::string_view preamble);
  Result<std::optional<IpcCall>> ReadFrame(WritableReader frame);
  Status ReadSasl(WritableReader& frame);
  Status ReadContext(WritableReader& frame);

  Options options_;
  Stage stage_ = Stage::kPreamble;
  std::string input_;
  size_t consumed_ = 0;
  std::string output_;
  IpcTag tag_;  // Of the frame being read.
  std::string protocol_;
  std::string method_;
  std::optional<DigestMd5> digest_;
  IpcCaller caller_;
  Status refusal_;  // Held back until the first call, which is when a client listens for it.
};

}  // namespace heddle::rpc
