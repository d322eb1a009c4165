// What the client's and the server's streams share. Only this folder includes it.

#pragma once

#include <deque>
#include <memory>
#include <optional>

#include <grpcpp/completion_queue.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/status.h>

#include "rpc/grpc/stream.h"

namespace heddle::rpc {

inline constexpr int kMaxGrpcMessageBytes = 128 << 20;

// The metadata that carries a Claim.
inline constexpr const char* kUserHeader = "heddle-user-bin";
inline constexpr const char* kProxyHeader = "heddle-proxy-bin";

grpc::Status ToGrpc(const Status& status);
Status FromGrpc(const grpc::Status& status);

// A tag whose `done` will run on the main loop.
void* NewTag(absl::AnyInvocable<void(bool ok)> done);

// Starts a thread that delivers the tags of `queue` for as long as the process lives.
//
// The callback API would need no such thread, but gRPC 1.51 serves it from one that sleeps for
// 100 ms whenever it has been idle for a second.
void DeliverTags(grpc::CompletionQueue& queue);

// A queue whose tags are delivered, and which few others hold. Debian's gRPC searches all of a
// queue's open tags at each completion, so one queue for all nodes would make that quadratic.
//
// Only one that `polls` waits on sockets. A server has its own queue for that, and passing the duty
// among many threads is slow.
std::shared_ptr<grpc::CompletionQueue> ShareQueue(bool polls);

// gRPC allows one read and one write at a time. This keeps a read going, and queues the writes.
class QueuedStream : public GrpcStream, public std::enable_shared_from_this<QueuedStream> {
 public:
  void Listen(OnMessage on_message, OnEnd on_end) override;
  void Write(const Message& message) override;
  void Finish(const Status& status) override;

 protected:
  explicit QueuedStream(bool polls) : queue_(ShareQueue(polls)) {}

  virtual void StartRead(grpc::ByteBuffer* buffer, void* tag) = 0;
  virtual void StartWrite(const grpc::ByteBuffer& buffer, void* tag) = 0;
  virtual void StartFinish(const Status& status, void* tag) = 0;
  virtual void OnReadsDone() = 0;

  grpc::CompletionQueue& queue() const { return *queue_; }

  // A tag that keeps this stream alive.
  void* Tag(absl::AnyInvocable<void(bool ok)> done);

  // Nothing is read or written until Open(), or after End().
  void Open();
  void End(const Status& status);

 private:
  void Read();
  void Flush();

  const std::shared_ptr<grpc::CompletionQueue> queue_;
  OnMessage on_message_;
  OnEnd on_end_;
  grpc::ByteBuffer incoming_;
  std::deque<grpc::ByteBuffer> outgoing_;
  std::optional<Status> finish_;
  std::optional<Status> end_;
  bool open_ = false;
  bool writing_ = false;  // Stays set after the last write.
};

}  // namespace heddle::rpc
