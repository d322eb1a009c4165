#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/files.h"
#include "rpc/net/event_loop.h"

namespace heddle::rpc {

// The server's end of a TCP connection, for a protocol to derive from. Make one with make_shared
// and call Start(): it then keeps itself alive until either side closes. Once it has closed, every
// method does nothing.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(UniqueFd socket, EventLoop& loop);
  virtual ~Connection() = default;

  void Start();

 protected:
  virtual void OnData(std::string_view bytes) = 0;

  // With reading off, the peer's sends block once the kernel's buffer is full.
  void SetReading(bool reading);

  // Both queue their bytes, in order.
  void Write(std::string bytes);
  void SendFile(UniqueFd file, uint64_t offset, uint64_t size);

  // While it is corked, only full packets leave.
  void Cork(bool is_corked);

  // Runs `task`, from the loop, once the queue is empty. Replaces any such task.
  void WhenDrained(Task task);

  // Sends what is queued and then closes, in such a way that the peer can read all of it.
  void Close();
  void Abort();

  // Aborts if the peer takes nothing that is queued for this long, or if nothing is queued and
  // this is not called again in time. Nothing means no limit.
  void SetTimeout(std::optional<Duration> timeout);

  size_t queued_bytes() const { return queued_bytes_; }
  // The address of the other end, in numbers.
  std::string peer() const;

 private:
  // Text, or a range of a file.
  struct Piece {
    std::string text;
    UniqueFd file;
    uint64_t offset = 0;
    uint64_t end = 0;
  };

  void AwaitData();
  void Read();
  void Enqueue(Piece piece);
  void Flush();

  EventLoop& loop_;
  std::optional<WatchedFd> socket_;
  std::shared_ptr<Connection> self_;
  Timer timer_;
  std::optional<Duration> timeout_;
  std::deque<Piece> queue_;
  size_t queued_bytes_ = 0;
  Task on_drained_;
  bool reading_ = true;
  bool awaiting_data_ = false;
  bool closing_ = false;
};

}  // namespace heddle::rpc
