#include "rpc/ipc/session.h"

#include <google/protobuf/io/coded_stream.h>

#include "proto/hadoop/ipc.pb.h"
#include "rpc/ipc/exceptions.h"

namespace heddle::rpc {
namespace {

using Header = hadoop::RpcResponseHeader;

constexpr std::string_view kMagic = "hrpc";
constexpr uint8_t kVersion = 9;
constexpr size_t kPreambleBytes = 7;
constexpr uint8_t kNoAuthentication = 0;
constexpr uint8_t kSasl = 0xDF;
constexpr int kLengthBytes = 4;
constexpr size_t kMaxClientIdBytes = 64;
constexpr size_t kMaxIdleBufferBytes = 256 << 10;

constexpr int32_t kContextCallId = -3;
constexpr int32_t kPingCallId = -4;
constexpr int32_t kSaslCallId = -33;

void AppendDelimited(std::string& out, const Message& message) {
  using google::protobuf::io::CodedOutputStream;
  const size_t size = message.ByteSizeLong();
  const size_t start = out.size();
  out.resize(start + CodedOutputStream::VarintSize64(size) + size);
  auto* const at = reinterpret_cast<uint8_t*>(&out[start]);
  message.SerializeWithCachedSizesToArray(CodedOutputStream::WriteVarint64ToArray(size, at));
}

std::string EncodeFrame(const IpcTag& tag, Header header, const Message* body) {
  header.set_call_id(static_cast<uint32_t>(tag.call_id));
  header.set_server_ipc_version_num(kVersion);
  header.set_client_id(tag.client_id);
  header.set_retry_count(tag.retry_count);
  std::string frame(kLengthBytes, '\0');
  AppendDelimited(frame, header);
  if (body != nullptr) AppendDelimited(frame, *body);
  std::string length;
  AppendBigEndian(length, frame.size() - kLengthBytes, kLengthBytes);
  return std::move(frame.replace(0, kLengthBytes, length));
}

Header FailureHeader(const Status& failure, Header::RpcStatus scope, Header::RpcErrorCode detail) {
  Header header;
  header.set_status(scope);
  header.set_exception_class_name(ExceptionClass(failure.code()));
  header.set_error_msg(failure.message());
  header.set_error_detail(detail);
  return header;
}

template <typename T>
Result<T> ReadPart(WritableReader& frame) {
  const std::string_view bytes = frame.Delimited();
  if (!frame.ok()) return Status(Code::kInvalid, "A message runs past the end of its frame");
  return ParseMessage<T>(bytes);
}

}  // namespace

std::string EncodeIpcReply(const IpcTag& tag, const Message* response, const Status& failure) {
  if (response == nullptr) {
    const bool unserved = failure.code() == Code::kUnsupported;
    const auto detail = unserved ? Header::ERROR_NO_SUCH_METHOD : Header::ERROR_APPLICATION;
    return EncodeFrame(tag, FailureHeader(failure, Header::ERROR, detail), nullptr);
  }
  Header header;
  header.set_status(Header::SUCCESS);
  return EncodeFrame(tag, std::move(header), response);
}

void IpcSession::Receive(std::string_view bytes) {
  input_.erase(0, std::exchange(consumed_, 0));
  if (input_.empty() && input_.capacity() > kMaxIdleBufferBytes) input_.shrink_to_fit();
  input_ += bytes;
}

Result<std::optional<IpcCall>> IpcSession::Next() {
  if (stage_ == Stage::kFailed) return Status(Code::kAborted, "The connection has failed");
  Result<std::optional<IpcCall>> call = Parse();
  if (call.ok()) return call;

  const Code code = call.status().code();
  auto detail = Header::FATAL_INVALID_RPC_HEADER;
  if (code == Code::kDenied || code == Code::kInvalidToken) detail = Header::FATAL_UNAUTHORIZED;
  if (stage_ == Stage::kPreamble) detail = Header::FATAL_VERSION_MISMATCH;
  output_ += EncodeFrame(tag_, FailureHeader(call.status(), Header::FATAL, detail), nullptr);
  stage_ = Stage::kFailed;
  return call;
}

Result<std::optional<IpcCall>> IpcSession::Parse() {
  const std::optional<IpcCall> incomplete;
  while (true) {
    WritableReader reader(input_);
    reader.Bytes(consumed_);
    tag_ = {};
    if (stage_ == Stage::kPreamble) {
      const std::string_view preamble = reader.Bytes(kPreambleBytes);
      if (!reader.ok()) return incomplete;
      consumed_ += kPreambleBytes;
      RETURN_IF_ERROR(ReadPreamble(preamble));
      continue;
    }
    const uint64_t size = reader.BigEndian(kLengthBytes);
    const size_t limit = authenticated() ? options_.max_frame_bytes : kMaxHandshakeFrameBytes;
    if (size > limit) {
      RETURN_IF_ERROR(refusal_);
      return Error(Code::kInvalid, "A frame of {} bytes is over the limit of {}{}", size, limit,
                   authenticated() ? " that ipc.maximum.data.length sets" : " for a handshake");
    }
    const std::string_view frame = reader.Bytes(size);
    if (!reader.ok()) return incomplete;
    consumed_ += kLengthBytes + size;
    ASSIGN_OR_RETURN(std::optional<IpcCall> call, ReadFrame(WritableReader(frame)));
    if (call) return call;
  }
}

Status IpcSession::ReadPreamble(std::string_view preamble) {
  if (!preamble.starts_with(kMagic)) {
    return {Code::kInvalid, "This port speaks Hadoop IPC, not HTTP or gRPC"};
  }
  const auto version = static_cast<uint8_t>(preamble[4]);
  const auto authentication = static_cast<uint8_t>(preamble[6]);
  if (version != kVersion) {
    return Error(Code::kInvalid, "The server speaks IPC version {}, not {}", kVersion, version);
  }
  if (authentication != kNoAuthentication && authentication != kSasl) {
    return Error(Code::kInvalid, "The authentication protocol {} is unknown", authentication);
  }
  stage_ = authentication == kSasl ? Stage::kNegotiate : Stage::kContext;
  if (authentication != kSasl && options_.find_password) {
    refusal_ = {Code::kDenied,
                "SIMPLE authentication is not enabled on this port. Available:[TOKEN]"};
  }
  return {};
}

Result<std::optional<IpcCall>> IpcSession::ReadFrame(WritableReader frame) {
  const std::optional<IpcCall> no_call;
  ASSIGN_OR_RETURN(const auto header, ReadPart<hadoop::RpcRequestHeader>(frame));
  if (header.client_id().size() > kMaxClientIdBytes) {
    return Error(Code::kInvalid, "A client id may have {} bytes", kMaxClientIdBytes);
  }
  tag_ = {header.call_id(), header.client_id(), header.retry_count()};
  if (tag_.call_id == kPingCallId) return no_call;
  if (tag_.call_id == kSaslCallId && stage_ < Stage::kContext) {
    RETURN_IF_ERROR(ReadSasl(frame));
    return no_call;
  }
  if (tag_.call_id == kContextCallId && stage_ == Stage::kContext) {
    RETURN_IF_ERROR(ReadContext(frame));
    return no_call;
  }
  if (tag_.call_id < 0 || stage_ != Stage::kCalls) {
    return Error(Code::kInvalid, "Call {} is out of turn: the order is SASL, context, calls",
                 tag_.call_id);
  }
  RETURN_IF_ERROR(refusal_);
  if (header.rpc_kind() != hadoop::RPC_PROTOCOL_BUFFER) {
    return Status(Code::kInvalid, "Only Protocol Buffers calls are served");
  }
  ASSIGN_OR_RETURN(const auto names, ReadPart<hadoop::RequestHeader>(frame));
  const std::string_view request = frame.Delimited();
  if (!frame.ok()) return Status(Code::kInvalid, "A request runs past the end of its frame");
  protocol_ = names.declaring_class_protocol_name();
  method_ = names.method_name();
  return std::optional(IpcCall{tag_, protocol_, method_, request});
}

Status IpcSession::ReadSasl(WritableReader& frame) {
  ASSIGN_OR_RETURN(const auto message, ReadPart<hadoop::RpcSasl>(frame));
  hadoop::RpcSasl answer;
  answer.set_state(hadoop::RpcSasl::SUCCESS);
  if (stage_ == Stage::kNegotiate && message.state() == hadoop::RpcSasl::NEGOTIATE) {
    // A client that holds any token opens with SASL. A bare SUCCESS tells it to go on without.
    stage_ = Stage::kContext;
    if (options_.find_password) {
      stage_ = Stage::kInitiate;
      answer.set_state(hadoop::RpcSasl::NEGOTIATE);
      hadoop::RpcSasl::SaslAuth& offer = *answer.add_auths();
      offer.set_method("TOKEN");
      offer.set_mechanism("DIGEST-MD5");
      offer.set_protocol("");
      offer.set_server_id(DigestMd5::kRealm);
      offer.set_challenge(digest_.emplace().Challenge());
    }
  } else if (digest_ && message.state() == hadoop::RpcSasl::INITIATE) {
    ASSIGN_OR_RETURN(const auto proof, digest_->Verify(message.token(), options_.find_password));
    answer.set_token(proof.reply);
    caller_.token_identifier = proof.identifier;
    digest_.reset();
    stage_ = Stage::kContext;
  } else {
    return {Code::kDenied, "SASL must go NEGOTIATE, then INITIATE with a token's digest"};
  }
  output_ += EncodeIpcReply({.call_id = kSaslCallId}, &answer, {});
  return {};
}

Status IpcSession::ReadContext(WritableReader& frame) {
  ASSIGN_OR_RETURN(const auto context, ReadPart<hadoop::IpcConnectionContext>(frame));
  stage_ = Stage::kCalls;
  if (!options_.admit_user) return {};
  const Claim claim{context.user_info().effective_user(), context.user_info().real_user()};
  const Result<Caller> caller = options_.admit_user(claim);
  refusal_ = caller.status();
  static_cast<Caller&>(caller_) =
      caller.ok() ? *caller : Caller{.user = claim.user, .proxy = claim.proxy};
  return {};
}

}  // namespace heddle::rpc
