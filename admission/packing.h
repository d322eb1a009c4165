#pragma once

#include <span>

#include <absl/container/inlined_vector.h>

#include "common/resources.h"
#include "scheduler/queues/queue.h"

namespace heddle::admission {

// Containers that must run at the same time: three at most.
using Sizes = absl::InlinedVector<Resources, 3>;

Resources Sum(const Sizes& sizes);

// Whether all of `sizes` can be put in `rooms`. It tries every way.
bool Packs(std::span<const Resources> sizes, std::span<Resources> rooms);

// Whether they could run beneath `seat` if nothing else did. If not, no waiting would help.
bool IsPossible(const Sizes& sizes, const scheduler::AppSeat& seat);

}  // namespace heddle::admission
