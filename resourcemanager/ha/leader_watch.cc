#include "resourcemanager/ha/leader_watch.h"

#include <sys/socket.h>

#include <array>

namespace heddle::resourcemanager {
namespace {

constexpr Duration kDialTimeout{1000};
constexpr Duration kRetryInterval{500};
constexpr Duration kPauseAfterClose{2};

}  // namespace

void LeaderWatch::Watch(std::optional<Address> leader) {
  ++generation_;
  verdict_ = Verdict::kPresumedAlive;
  socket_.reset();
  retry_.Cancel();
  if (!leader) return;
  leader_ = std::move(*leader);
  Dial();
}

void LeaderWatch::Dial() {
  dialler_.Post([this, leader = leader_, generation = generation_] {
    rpc::EventLoop::Main().Post(
        [this, generation, dialled = rpc::Connect({&leader, 1}, kDialTimeout)]() mutable {
          if (generation == generation_) OnDialled(std::move(dialled));
        });
  });
}

void LeaderWatch::OnDialled(Result<rpc::Dialled> dialled) {
  if (dialled.ok()) {
    rpc::Knock(dialled->socket.get());
    return Listen(socket_.emplace(std::move(dialled->socket)));
  }
  if (verdict_ == Verdict::kInDoubt && dialled.status().code() == Code::kAborted) {
    return Conclude(Verdict::kDead);
  }
  // A process that is dying may reset a connection before it is made.
  retry_.After(verdict_ == Verdict::kInDoubt ? kPauseAfterClose * 10 : kRetryInterval,
               [this] { Dial(); });
}

void LeaderWatch::Listen(rpc::WatchedFd& socket) {
  socket.WhenReadable([this, &socket] {
    std::array<char, 4096> greeting;
    const ssize_t size = recv(socket.get(), greeting.data(), greeting.size(), 0);
    if (size > 0 || (size < 0 && errno == EAGAIN)) {
      Listen(socket);
      if (size > 0) Conclude(Verdict::kPresumedAlive);
      return;
    }
    socket_.reset();
    retry_.After(kPauseAfterClose, [this] { Dial(); });
    Conclude(Verdict::kInDoubt);
  });
}

void LeaderWatch::Conclude(Verdict verdict) {
  if (std::exchange(verdict_, verdict) != verdict) on_change_();
}

}  // namespace heddle::resourcemanager
