#include "nodemanager/manager_link.h"

#include <fcntl.h>

#include <glog/logging.h>

#include "rpc/grpc/client.h"
#include "rpc/grpc/methods.h"

namespace heddle::nodemanager {
namespace {

constexpr Duration kFirstRetry{10};
constexpr Duration kLongestRetry{1000};
constexpr Duration kGoodbyeTimeout{2000};
constexpr int kFailuresPerWarning = 60;

}  // namespace

void ManagerLink::Connect() {
  Result<UniqueFd> socket = rpc::Connect(settings_.manager);
  if (!socket.ok()) return OnBreak(socket.status());
  unverified_socket_ = UniqueFd(fcntl(socket->get(), F_DUPFD_CLOEXEC, 0));
  if (!unverified_socket_.valid()) return OnBreak(ErrnoError("duplicate a socket"));
  verdict_ = {};
  stream_ = rpc::GrpcClient(std::move(*socket)).Open(rpc::methods::kJoin);
  stream_->Listen(
      [this](std::string_view bytes) {
        if (verdict_.ok()) verdict_ = Receive(bytes);
        if (!verdict_.ok()) stream_->Cancel();
      },
      [this](const Status& status) { OnBreak(verdict_.ok() ? status : verdict_); });
  node::NodeMessage message;
  *message.mutable_hello() = handlers_.describe_node();
  Send(message);
}

Status ManagerLink::Receive(std::string_view bytes) {
  ASSIGN_OR_RETURN(const auto message, rpc::ParseMessage<node::ManagerMessage>(bytes));
  if (const UniqueFd socket = std::move(unverified_socket_); socket.valid()) {
    // Any account can listen on a free port, and what the ResourceManager says here, the node runs.
    const Status owner = settings_.access.Admit(socket.get()).status();
    if (!owner.ok()) return {Code::kUnavailable, owner.In("Not trusting its owner").message()};
    if (!message.has_welcome()) return {Code::kUnavailable, "It did not begin with a Welcome"};
    LOG(INFO) << "Joined the ResourceManager at " << settings_.manager.ToString();
    failures_ = 0;
    if (!leaving_) Beat(Duration(message.welcome().heartbeat_interval_ms()));
  }
  handlers_.on_message(message);
  return {};
}

void ManagerLink::Beat(Duration interval) {
  timer_.After(interval, [this, interval] {
    Send({});
    Beat(interval);
  });
}

void ManagerLink::Send(const node::NodeMessage& message) {
  if (stream_ != nullptr) stream_->Write(message);
}

void ManagerLink::OnBreak(const Status& status) {
  stream_.reset();
  unverified_socket_ = UniqueFd();
  timer_.Cancel();
  if (on_left_) std::exchange(on_left_, nullptr)();
  if (leaving_) return;

  const Status failure = status.In("The ResourceManager at " + settings_.manager.ToString());
  const Code code = status.code();
  if (code == Code::kDenied || code == Code::kInvalid) return handlers_.on_refusal(failure);
  LOG_IF(WARNING, failures_ % kFailuresPerWarning == 0)
      << failure.message() << settings_.manager_hint << ". Trying again";
  const Duration delay = std::min(kFirstRetry * (1 << std::min(failures_++, 10)), kLongestRetry);
  timer_.After(delay, [this] { Connect(); });
}

void ManagerLink::Leave(rpc::Task done) {
  leaving_ = true;
  timer_.Cancel();
  if (stream_ == nullptr) return done();
  node::NodeMessage message;
  message.mutable_goodbye();
  Send(message);
  stream_->Finish({});
  on_left_ = std::move(done);
  timer_.After(kGoodbyeTimeout, [this] { stream_->Cancel(); });
}

}  // namespace heddle::nodemanager
