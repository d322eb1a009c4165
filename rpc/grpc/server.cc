#include "rpc/grpc/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_context.h>
#include <grpcpp/server_posix.h>
#include <grpcpp/support/async_stream.h>

#include "rpc/grpc/transport.h"

namespace heddle::rpc {
namespace {

using ByteStream = grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

// What a generated service does, but for methods that are named at run time.
class ByteService : public grpc::Service {
 public:
  // Returns the method's index. `path` must outlive the service.
  int Add(const std::string& path) {
    AddMethod(new grpc::internal::RpcServiceMethod(
        path.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING, nullptr));
    MarkMethodRaw(size_);
    return size_++;
  }

  using grpc::Service::RequestAsyncBidiStreaming;

 private:
  int size_ = 0;
};

class ServerStream : public QueuedStream {
 public:
  // Waits for a call of one method.
  void Await(ByteService& service, int method, grpc::ServerCompletionQueue& queue, Task on_call) {
    context_.AsyncNotifyWhenDone(Tag([this](bool) {
      End(context_.IsCancelled() ? Status(Code::kAborted, "The caller has gone") : Status());
    }));
    service.RequestAsyncBidiStreaming(method, &context_, &stream_, &queue, &queue,
                                      Tag([this, on_call = std::move(on_call)](bool ok) mutable {
                                        if (!ok) return;
                                        Open();
                                        on_call();
                                      }));
  }

  std::string peer() const { return context_.peer(); }
  void Cancel() override { context_.TryCancel(); }

 private:
  void StartRead(grpc::ByteBuffer* buffer, void* tag) override { stream_.Read(buffer, tag); }
  void StartWrite(const grpc::ByteBuffer& buffer, void* tag) override {
    stream_.Write(buffer, tag);
  }
  void StartFinish(const Status& status, void* tag) override {
    stream_.Finish(ToGrpc(status), tag);
  }
  void OnReadsDone() override {}

  grpc::ServerContext context_;
  ByteStream stream_{&context_};
};

}  // namespace

// One grpc::Server. It listens on nothing: it is handed connections.
class GrpcServer::Backend {
 public:
  Backend(const std::map<std::string, Handler>& handlers, bool serves) : serves_(serves) {
    std::vector<Method> methods;
    for (const auto& [path, handler] : handlers) {
      ByteService& service = services_[path.substr(1, path.rfind('/') - 1)];
      methods.push_back({&service, service.Add(path), &handler});
    }
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    for (auto& [name, service] : services_) builder.RegisterService(&service);
    if (serves) builder.SetMaxReceiveMessageSize(kMaxGrpcMessageBytes);
    queue_ = builder.AddCompletionQueue();
    server_ = builder.BuildAndStart();
    for (const auto& [name, service] : services_) {
      server_->GetHealthCheckService()->SetServingStatus(name, true);
    }
    for (const Method& method : methods) Await(method);
    DeliverTags(*queue_);
  }

  void Adopt(UniqueFd socket, Result<Peer> peer) {
    peers_.insert_or_assign(fmt::format("fd:{}", socket.get()), std::move(peer));
    grpc::AddInsecureChannelFromFd(server_.get(), socket.Release());
  }

 private:
  struct Method {
    ByteService* service;
    int index;
    const Handler* handler;
  };

  void Await(const Method& method) {
    const auto stream = std::make_shared<ServerStream>();
    stream->Await(*method.service, method.index, *queue_, [this, method, stream] {
      Await(method);
      const auto peer = peers_.find(stream->peer());
      if (peer == peers_.end()) return stream->Cancel();
      if (!serves_) return stream->Finish(peer->second.status());
      (*method.handler)(*peer->second, stream);
    });
  }

  bool serves_;
  std::map<std::string, ByteService> services_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::unique_ptr<grpc::Server> server_;
  std::map<std::string, Result<Peer>> peers_;  // By gRPC's name for the connection.
};

void GrpcServer::ServeStream(std::string_view path, Handler handler) {
  handlers_[std::string(path)] = std::move(handler);
}

void GrpcServer::ServeBytes(
    std::string_view path,
    std::function<Task(const Peer&, std::string_view, const Stream&)> handler) {
  ServeStream(path, [handler = std::move(handler)](const Peer& peer, const Stream& stream) {
    const auto on_end = std::make_shared<std::optional<Task>>();  // Set by the first request.
    stream->Listen(
        [&handler, peer, stream, on_end](std::string_view bytes) {
          if (!*on_end) *on_end = handler(peer, bytes, stream);
        },
        [on_end](const Status&) {
          if (Task task = std::exchange(*on_end, std::nullopt).value_or(nullptr)) task();
        });
  });
}

Reply GrpcServer::UnaryReply(const Stream& stream) {
  return Reply([stream](const Message* response, const Status& failure) {
    if (response != nullptr) stream->Write(*response);
    stream->Finish(failure);
  });
}

void GrpcServer::Accept(UniqueFd socket) {
  Result<Peer> peer = access_.Admit(socket.get());
  Backend*& backend = peer.ok() ? admitted_ : refused_;
  if (backend == nullptr) backend = new Backend(handlers_, /*serves=*/peer.ok());
  backend->Adopt(std::move(socket), std::move(peer));
}

}  // namespace heddle::rpc
