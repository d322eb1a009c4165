#include "rpc/net/event_loop.h"

#include <list>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

namespace heddle::rpc {

namespace asio = boost::asio;
using boost::system::error_code;

Time Now() {
  using std::chrono::steady_clock;
  static const auto kEpoch =
      std::chrono::system_clock::now() - steady_clock::now().time_since_epoch();
  return std::chrono::floor<Duration>(kEpoch + steady_clock::now().time_since_epoch());
}

struct EventLoop::Impl {
  struct SignalWait {
    void Arm() {
      signals.async_wait([this](const error_code& error, int signal) {
        if (error) return;
        Arm();
        handler(signal);
      });
    }

    asio::signal_set signals;
    absl::AnyInvocable<void(int)> handler;
  };

  asio::io_context context{/*concurrency_hint=*/1};
  asio::executor_work_guard<asio::io_context::executor_type> keep_running{context.get_executor()};
  std::list<std::unique_ptr<SignalWait>> signal_waits;
};

EventLoop& EventLoop::Main() {
  static auto* const kLoop = new EventLoop;
  return *kLoop;
}

EventLoop::EventLoop() : impl_(std::make_unique<Impl>()) {}
EventLoop::~EventLoop() = default;

void EventLoop::Run() {
  impl_->context.run();
  impl_->context.restart();
}

void EventLoop::Post(Task task) { asio::post(impl_->context, std::move(task)); }

void EventLoop::Stop() { impl_->context.stop(); }

void EventLoop::OnSignals(std::initializer_list<int> signals,
                          absl::AnyInvocable<void(int)> handler) {
  const auto& wait = impl_->signal_waits.emplace_back(
      new Impl::SignalWait{asio::signal_set(impl_->context), std::move(handler)});
  for (const int signal : signals) wait->signals.add(signal);
  wait->Arm();
}

struct Timer::Impl {
  explicit Impl(asio::io_context& context) : timer(context) {}

  asio::steady_timer timer;
  uint64_t generation = 0;  // Asio cannot cancel a wait that is already due.
};

Timer::Timer(EventLoop& loop) : impl_(std::make_shared<Impl>(loop.impl_->context)) {}
Timer::~Timer() = default;

void Timer::After(Duration delay, Task task) {
  impl_->timer.expires_after(delay);
  impl_->timer.async_wait([weak = std::weak_ptr(impl_), generation = ++impl_->generation,
                           task = std::move(task)](const error_code&) mutable {
    if (!weak.expired() && weak.lock()->generation == generation) task();
  });
}

void Timer::Cancel() {
  ++impl_->generation;
  impl_->timer.cancel();
}

struct WatchedFd::Impl : std::enable_shared_from_this<Impl> {
  Impl(asio::io_context& context, int fd) : descriptor(context, fd) {}

  void Wait(asio::posix::descriptor_base::wait_type event, Task task) {
    descriptor.async_wait(
        event, [weak = weak_from_this(), task = std::move(task)](const error_code&) mutable {
          if (!weak.expired()) task();
        });
  }

  asio::posix::stream_descriptor descriptor;
};

WatchedFd::WatchedFd(UniqueFd fd, EventLoop& loop)
    : impl_(std::make_shared<Impl>(loop.impl_->context, fd.Release())) {
  impl_->descriptor.native_non_blocking(true);
}

WatchedFd::~WatchedFd() = default;

int WatchedFd::get() const { return impl_->descriptor.native_handle(); }

UniqueFd WatchedFd::Release() && {
  return UniqueFd(std::exchange(impl_, nullptr)->descriptor.release());
}

void WatchedFd::WhenReadable(Task task) {
  impl_->Wait(asio::posix::descriptor_base::wait_read, std::move(task));
}

void WatchedFd::WhenWritable(Task task) {
  impl_->Wait(asio::posix::descriptor_base::wait_write, std::move(task));
}

}  // namespace heddle::rpc
