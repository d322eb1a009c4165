#include "rpc/grpc/transport.h"

#include <algorithm>
#include <array>
#include <map>
#include <thread>
#include <vector>

#include <absl/synchronization/mutex.h>

#include "common/text.h"
#include "rpc/net/event_loop.h"

namespace heddle::rpc {
namespace {

using Done = absl::AnyInvocable<void(bool)>;

// A status travels in a header, and clients refuse more than 8 KB of those.
constexpr size_t kMaxStatusBytes = 2000;

// The first match wins, in both directions. Other codes are a fault in the request.
constexpr std::array<std::pair<Code, grpc::StatusCode>, 16> kCodes = {{
    {Code::kOk, grpc::OK},
    {Code::kInvalid, grpc::INVALID_ARGUMENT},
    {Code::kFailed, grpc::FAILED_PRECONDITION},
    {Code::kUnsupported, grpc::UNIMPLEMENTED},
    {Code::kUnavailable, grpc::UNAVAILABLE},
    {Code::kAborted, grpc::ABORTED},
    {Code::kAborted, grpc::CANCELLED},
    {Code::kDenied, grpc::PERMISSION_DENIED},
    {Code::kForbidden, grpc::PERMISSION_DENIED},
    {Code::kInvalidToken, grpc::UNAUTHENTICATED},
    {Code::kApplicationNotFound, grpc::NOT_FOUND},
    {Code::kAttemptNotFound, grpc::NOT_FOUND},
    {Code::kContainerNotFound, grpc::NOT_FOUND},
    {Code::kMasterNotRegistered, grpc::FAILED_PRECONDITION},
    {Code::kInvalidMasterRequest, grpc::FAILED_PRECONDITION},
    {Code::kNodeNotReady, grpc::UNAVAILABLE},
}};

}  // namespace

grpc::Status ToGrpc(const Status& status) {
  const auto* row = std::ranges::find(kCodes, status.code(), [](auto row) { return row.first; });
  return {row == kCodes.end() ? grpc::INVALID_ARGUMENT : row->second,
          Truncate(status.message(), kMaxStatusBytes)};
}

Status FromGrpc(const grpc::Status& status) {
  const auto* row =
      std::ranges::find(kCodes, status.error_code(), [](auto row) { return row.second; });
  return {row == kCodes.end() ? Code::kFailed : row->first, status.error_message()};
}

void* NewTag(Done done) { return new Done(std::move(done)); }

void DeliverTags(grpc::CompletionQueue& queue) {
  std::thread([&queue] {
    void* tag = nullptr;
    bool ok = false;
    while (queue.Next(&tag, &ok)) {
      EventLoop::Main().Post(
          [done = std::unique_ptr<Done>(static_cast<Done*>(tag)), ok] { (*done)(ok); });
    }
  }).detach();
}

std::shared_ptr<grpc::CompletionQueue> ShareQueue(bool polls) {
  constexpr int kMaxHolders = 1024;
  struct Queue : grpc::CompletionQueue {
    explicit Queue(bool polls)
        : CompletionQueue({GRPC_CQ_CURRENT_VERSION, GRPC_CQ_NEXT,
                           polls ? GRPC_CQ_DEFAULT_POLLING : GRPC_CQ_NON_POLLING}) {}
  };
  static auto* const kQueues = new std::map<bool, std::vector<std::shared_ptr<Queue>>>;
  std::vector<std::shared_ptr<Queue>>& queues = (*kQueues)[polls];
  for (const auto& queue : queues) {
    if (queue.use_count() <= kMaxHolders) return queue;
  }
  // Debian's Abseil also looks for cycles each time that gRPC takes a lock.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  DeliverTags(*queues.emplace_back(std::make_shared<Queue>(polls)));
  return queues.back();
}

void* QueuedStream::Tag(Done done) {
  return NewTag(
      [alive = shared_from_this(), done = std::move(done)](bool ok) mutable { done(ok); });
}

void QueuedStream::Listen(OnMessage on_message, OnEnd on_end) {
  if (end_) return on_end(*end_);
  on_message_ = std::move(on_message);
  on_end_ = std::move(on_end);
  if (open_) Read();
}

void QueuedStream::Open() {
  open_ = true;
  if (on_message_) Read();
  Flush();
}

void QueuedStream::Read() {
  StartRead(&incoming_, Tag([this](bool ok) {
    if (end_) return;
    grpc::Slice bytes;
    if (!ok || !incoming_.DumpToSingleSlice(&bytes).ok()) return OnReadsDone();
    on_message_({reinterpret_cast<const char*>(bytes.begin()), bytes.size()});
    Read();
  }));
}

void QueuedStream::Write(const Message& message) {
  if (finish_ || end_) return;
  const grpc::Slice bytes(message.SerializeAsString());
  outgoing_.emplace_back(&bytes, 1);
  Flush();
}

void QueuedStream::Finish(const Status& status) {
  if (!finish_) finish_ = status;
  Flush();
}

void QueuedStream::Flush() {
  if (!open_ || writing_ || end_) return;
  if (!outgoing_.empty()) {
    writing_ = true;
    StartWrite(outgoing_.front(), Tag([this](bool ok) {
                 outgoing_.pop_front();
                 writing_ = !ok;
                 Flush();
               }));
  } else if (finish_) {
    writing_ = true;
    StartFinish(*finish_, Tag([](bool) {}));
  }
}

void QueuedStream::End(const Status& status) {
  end_ = status;
  if (OnEnd on_end = std::exchange(on_end_, nullptr)) on_end(status);
  on_message_ = nullptr;
}

}  // namespace heddle::rpc
