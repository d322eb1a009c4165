#include "scheduler/queues/queue.h"

namespace heddle::scheduler {

Resources Seat::RoomOnPath() const {
  Resources room = Room();
  for (const Seat* seat = parent; seat != nullptr; seat = seat->parent) {
    room = Min(room, seat->Room());
  }
  return room;
}

bool Seat::IsWithin(const Seat& ancestor) const {
  const Seat* seat = this;
  while (seat->depth > ancestor.depth) seat = seat->parent;
  return seat == &ancestor;
}

AppSeat* App::SeatIn(const Pool& pool) const {
  for (const std::unique_ptr<AppSeat>& seat : seats) {
    if (seat->pool == &pool) return seat.get();
  }
  return nullptr;
}

AppSeat* App::MasterSeat() const {
  const auto* seat =
      std::ranges::find_if(seats, [](const auto& own) { return own->master_count > 0; });
  return seat == seats.end() ? nullptr : seat->get();
}

AppSeat& App::SeatForMaster() const {
  return **std::ranges::find(seats, master_ask().pool,
                             [](const auto& own) { return own->pool->index; });
}

}  // namespace heddle::scheduler
