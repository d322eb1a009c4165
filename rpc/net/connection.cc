#include "rpc/net/connection.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/sendfile.h>
#include <sys/socket.h>

#include <array>

#include "rpc/net/socket.h"

namespace heddle::rpc {
namespace {

constexpr std::chrono::seconds kLinger{10};

}  // namespace

Connection::Connection(UniqueFd socket, EventLoop& loop)
    : loop_(loop), socket_(std::in_place, std::move(socket), loop), timer_(loop) {}

void Connection::Start() {
  self_ = shared_from_this();
  AwaitData();
}

std::string Connection::peer() const { return socket_ ? PeerAddress(socket_->get()).host : ""; }

void Connection::SetReading(bool reading) {
  reading_ = reading;
  AwaitData();
}

void Connection::AwaitData() {
  if (!socket_ || awaiting_data_ || !(reading_ || closing_)) return;
  awaiting_data_ = true;
  socket_->WhenReadable([this] {
    awaiting_data_ = false;
    Read();
  });
}

void Connection::Read() {
  if (!socket_ || !(reading_ || closing_)) return;
  std::array<char, 64 << 10> buffer;
  const ssize_t size = recv(socket_->get(), buffer.data(), buffer.size(), 0);
  if (size == 0 || (size < 0 && errno != EAGAIN)) return Abort();
  if (size > 0 && !closing_) OnData({buffer.data(), static_cast<size_t>(size)});
  AwaitData();
}

void Connection::Write(std::string bytes) {
  const size_t size = bytes.size();
  Enqueue({.text = std::move(bytes), .end = size});
}

void Connection::SendFile(UniqueFd file, uint64_t offset, uint64_t size) {
  Enqueue({.file = std::move(file), .offset = offset, .end = offset + size});
}

void Connection::Enqueue(Piece piece) {
  if (!socket_ || closing_ || piece.offset == piece.end) return;
  queued_bytes_ += piece.end - piece.offset;
  queue_.push_back(std::move(piece));
  if (queue_.size() == 1) Flush();
}

void Connection::Flush() {
  if (timeout_) SetTimeout(timeout_);
  while (socket_ && !queue_.empty()) {
    Piece& piece = queue_.front();
    auto offset = static_cast<off_t>(piece.offset);
    const size_t left = piece.end - piece.offset;
    const ssize_t sent = piece.file.valid()
                             ? sendfile(socket_->get(), piece.file.get(), &offset, left)
                             : send(socket_->get(), &piece.text[offset], left, MSG_NOSIGNAL);
    if (sent < 0 && errno == EAGAIN) return socket_->WhenWritable([this] { Flush(); });
    if (sent <= 0) return Abort();  // Zero means that the file has shrunk.
    queued_bytes_ -= sent;
    piece.offset += sent;
    if (piece.offset == piece.end) queue_.pop_front();
  }
  if (on_drained_) WhenDrained(std::exchange(on_drained_, nullptr));
}

void Connection::Cork(bool is_corked) {
  const int value = is_corked ? 1 : 0;
  if (socket_) setsockopt(socket_->get(), IPPROTO_TCP, TCP_CORK, &value, sizeof(value));
}

void Connection::WhenDrained(Task task) {
  if (!queue_.empty()) {
    on_drained_ = std::move(task);
    return;
  }
  loop_.Post([self = shared_from_this(), task = std::move(task)]() mutable {
    if (self->socket_) task();
  });
}

void Connection::Close() {
  if (closing_) return;
  closing_ = true;
  // Closing with input unread would send a reset, which can overtake the last reply. So the input
  // is read and dropped until the peer closes.
  WhenDrained([this] {
    if (!socket_) return;
    shutdown(socket_->get(), SHUT_WR);
    SetTimeout(kLinger);
    AwaitData();
  });
}

void Connection::Abort() {
  socket_.reset();
  timer_.Cancel();
  loop_.Post([self = std::move(self_)] {});  // The caller may be one of its methods.
}

void Connection::SetTimeout(std::optional<Duration> timeout) {
  timeout_ = timeout;
  if (timeout) {
    timer_.After(*timeout, [this] { Abort(); });
  } else {
    timer_.Cancel();
  }
}

}  // namespace heddle::rpc
