#include "rpc/grpc/client.h"

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/create_channel_posix.h>
#include <grpcpp/generic/generic_stub.h>

#include "rpc/grpc/transport.h"

namespace heddle::rpc {
namespace {

grpc::CompletionQueue& Queue() {
  static grpc::CompletionQueue* const kQueue = [] {
    auto* queue = new grpc::CompletionQueue;
    DeliverTags(*queue);
    return queue;
  }();
  return *kQueue;
}

class ClientStream : public QueuedStream {
 public:
  void Start(const std::shared_ptr<grpc::Channel>& channel, std::string_view path) {
    stream_ = grpc::GenericStub(channel).PrepareCall(&context_, std::string(path), &Queue());
    stream_->StartCall(Tag([this](bool ok) { ok ? Open() : OnReadsDone(); }));
  }

  void Cancel() override { context_.TryCancel(); }

 private:
  void StartRead(grpc::ByteBuffer* buffer, void* tag) override { stream_->Read(buffer, tag); }
  void StartWrite(const grpc::ByteBuffer& buffer, void* tag) override {
    stream_->Write(buffer, tag);
  }
  void StartFinish(const Status& /*status*/, void* tag) override { stream_->WritesDone(tag); }

  void OnReadsDone() override {
    stream_->Finish(&status_, Tag([this](bool) { End(FromGrpc(status_)); }));
  }

  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream_;
  grpc::Status status_;
};

}  // namespace

GrpcClient::GrpcClient(UniqueFd socket) {
  Queue();  // Also starts the library.
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxGrpcMessageBytes);
  channel_ = grpc::CreateCustomInsecureChannelFromFd("heddle", socket.Release(), arguments);
}

std::shared_ptr<GrpcStream> GrpcClient::Open(std::string_view path) const {
  auto stream = std::make_shared<ClientStream>();
  stream->Start(channel_, path);
  return stream;
}

}  // namespace heddle::rpc
