#include "nodemanager/manager_link.h"

#include <fcntl.h>

#include <algorithm>
#include <random>

#include <glog/logging.h>

#include "rpc/grpc/client.h"
#include "rpc/grpc/methods.h"

namespace heddle::nodemanager {
namespace {

constexpr Duration kFirstRetry{10};
constexpr Duration kLongestRetry{1000};
constexpr Duration kGoodbyeTimeout{2000};
constexpr Duration kDialTimeout{2000};
constexpr Duration kWelcomeTimeout{5000};
constexpr std::chrono::minutes kWarningInterval{1};

}  // namespace

void ManagerLink::Dial() {
  if (std::exchange(is_dialling_, true)) return;
  dialler_.Post([this] {
    rpc::EventLoop::Main().Post(
        [this, dialled = rpc::Connect(settings_.managers, kDialTimeout)]() mutable {
          OnDialled(std::move(dialled));
        });
  });
}

void ManagerLink::OnDialled(Result<rpc::Dialled> dialled) {
  is_dialling_ = false;
  if (leaving_) return;
  if (stream_ == nullptr)
    return dialled.ok() ? Open(std::move(*dialled)) : OnBreak(dialled.status());
  if (!dialled.ok() || dialled->index == manager_ || unanswered_beats_ == 0) return;
  verdict_ = {Code::kUnavailable, "It is silent, and another is active"};
  stream_->Cancel();
}

void ManagerLink::Open(rpc::Dialled dialled) {
  timer_.Cancel();
  manager_ = dialled.index;
  is_welcomed_ = false;
  verdict_ = {};
  if (credential_) {
    stream_ = rpc::GrpcClient(dialled.socket, *credential_).Open(rpc::methods::kJoin);
  } else {
    unverified_socket_ = UniqueFd(fcntl(dialled.socket.get(), F_DUPFD_CLOEXEC, 0));
    if (!unverified_socket_.valid()) return OnBreak(ErrnoError("duplicate a socket"));
    stream_ = rpc::GrpcClient(std::move(dialled.socket), rpc::Claim()).Open(rpc::methods::kJoin);
  }
  stream_->Listen(
      [this](std::string_view bytes) {
        if (verdict_.ok()) verdict_ = Receive(bytes);
        if (!verdict_.ok()) stream_->Cancel();
      },
      [this](const Status& status) {
        OnBreak((verdict_.ok() ? status : verdict_)
                    .In("The ResourceManager at " + settings_.managers[manager_].ToString()));
      });
  node::NodeMessage message;
  *message.mutable_hello() = handlers_.describe_node();
  Send(message);
  unanswered_beats_ = 1;
  Beat(kWelcomeTimeout, kWelcomeTimeout);
}

Status ManagerLink::Receive(std::string_view bytes) {
  ASSIGN_OR_RETURN(const auto message, rpc::ParseMessage<node::ManagerMessage>(bytes));
  unanswered_beats_ = 0;
  if (!is_welcomed_) {
    RETURN_IF_ERROR(CheckWelcome(message));
    is_welcomed_ = true;
    LOG(INFO) << "Joined the ResourceManager at " << settings_.managers[manager_].ToString();
    failing_since_.reset();
    next_warning_ = {};
    if (!leaving_) Pace(Duration(message.welcome().heartbeat_interval_ms()));
  }
  if (message.has_heartbeat_interval_ms() && !leaving_)
    Pace(Duration(message.heartbeat_interval_ms()));
  handlers_.on_message(message);
  return {};
}

Status ManagerLink::CheckWelcome(const node::ManagerMessage& message) {
  // Any account can listen on a free port, and what the ResourceManager says here, the node runs.
  const UniqueFd socket = std::move(unverified_socket_);
  if (!credential_ && !settings_.access.IsDaemon(rpc::Origin::Of(socket.get()))) {
    return {Code::kUnavailable,
            "Not trusting it, as it is not run on this machine by root or by this "
            "node's user. Give both daemons a credential: see `heddle credential`"};
  }
  if (!message.has_welcome()) return {Code::kUnavailable, "It did not begin with a Welcome"};
  const node::Term& term = message.welcome().term();
  if (term.election() == term_.election() && term.number() < term_.number()) {
    next_warning_ = {};  // This is news, whatever was said last.
    return Error(Code::kUnavailable, "It has been deposed: its term is {}, and {} has begun",
                 term.number(), term_.number());
  }
  term_ = term;
  return {};
}

// Many nodes are told at one moment, and must not then all call at one moment.
void ManagerLink::Pace(Duration interval) {
  Beat(Duration(std::random_device()() % std::max<int64_t>(interval.count(), 1)), interval);
}

void ManagerLink::Beat(Duration delay, Duration interval) {
  timer_.After(delay, [this, interval] {
    // A paused process or a dead host breaks no connection.
    if (unanswered_beats_++ > 0 && settings_.managers.size() > 1) Dial();
    Send({});
    Beat(interval, interval);
  });
}

void ManagerLink::Send(const node::NodeMessage& message) {
  if (stream_ != nullptr) stream_->Write(message);
}

void ManagerLink::OnBreak(const Status& status) {
  const bool had_stream = std::exchange(stream_, nullptr) != nullptr;
  unverified_socket_ = UniqueFd();
  timer_.Cancel();
  if (on_left_) std::exchange(on_left_, nullptr)();
  if (leaving_) return;

  const Code code = status.code();
  if (code == Code::kDenied || code == Code::kInvalid) return handlers_.on_refusal(status);
  const Time now = rpc::Now();
  if (now >= next_warning_) {
    const bool is_tls = credential_ && had_stream && !is_welcomed_;
    LOG(WARNING) << status.message()
                 << (is_tls ? ". Both ends need the same credential" : settings_.manager_hint)
                 << ". Trying again";
    next_warning_ = now + kWarningInterval;
  }
  // A short outage is so made at most a quarter longer.
  failing_since_ = failing_since_.value_or(now);
  timer_.After(std::clamp((now - *failing_since_) / 4, kFirstRetry, kLongestRetry),
               [this] { Dial(); });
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
