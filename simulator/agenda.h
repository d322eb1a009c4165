#pragma once

#include <cstdint>
#include <queue>
#include <tuple>
#include <vector>

#include "common/time.h"

namespace heddle::simulator {

struct Event {
  enum class Kind : uint8_t {
    // For a job's AM.
    kPoll,
    kWorkDone,
    kExit,
    // For the world.
    kSubmit,
    kNodeFails,
    kNodeLost,
    kNodeReturns
  };

  Time at;
  Kind kind = Kind::kPoll;
  int subject = 0;  // The index of a job or of an outage.
  int attempt = 0;
  int64_t container = 0;
  int64_t sequence = 0;
};

// The virtual clock, and what is to happen: by time, then in the order of adding.
class Agenda {
 public:
  Time now() const { return now_; }
  Time next() const { return events_.empty() ? kNever : events_.top().at; }
  // Whether something is to come besides polls, which may go on for ever.
  bool has_prospects() const { return prospects_ > 0; }

  // Returns its sequence, which is above zero.
  int64_t Add(Event event) {
    event.sequence = ++added_;
    prospects_ += event.kind == Event::Kind::kPoll ? 0 : 1;
    events_.push(event);
    return added_;
  }

  void MoveTo(Time time) { now_ = time; }

  Event Pop() {
    const Event event = events_.top();
    events_.pop();
    prospects_ -= event.kind == Event::Kind::kPoll ? 0 : 1;
    return event;
  }

 private:
  struct Later {
    bool operator()(const Event& a, const Event& b) const {
      return std::tie(b.at, b.sequence) < std::tie(a.at, a.sequence);
    }
  };

  Time now_;
  std::priority_queue<Event, std::vector<Event>, Later> events_;
  int64_t added_ = 0;
  int64_t prospects_ = 0;
};

}  // namespace heddle::simulator
