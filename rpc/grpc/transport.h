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

// gRPC allows one read and one write at a time. This keeps a read going, and queues the writes.
class QueuedStream : public GrpcStream, public std::enable_shared_from_this<QueuedStream> {
 public:
  void Listen(OnMessage on_message, OnEnd on_end) override;
  void Write(const Message& message) override;
  void Finish(const Status& status) override;

 protected:
  virtual void StartRead(grpc::ByteBuffer* buffer, void* tag) = 0;
  virtual void StartWrite(const grpc::ByteBuffer& buffer, void* tag) = 0;
  virtual void StartFinish(const Status& status, void* tag) = 0;
  virtual void OnReadsDone() = 0;

  // A tag that keeps this stream alive.
  void* Tag(absl::AnyInvocable<void(bool ok)> done);

  // Nothing is read or written until Open(), or after End().
  void Open();
  void End(const Status& status);

 private:
  void Read();
  void Flush();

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
