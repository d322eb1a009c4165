#include "scheduler/queue.h"

namespace heddle::scheduler {

Resources Queue::Room() const {
  Resources room = Resources::Unlimited();
  for (const Queue* queue = this; queue != nullptr; queue = queue->parent) {
    room = Min(room, queue->maximum - queue->used);
  }
  return room;
}

}  // namespace heddle::scheduler
