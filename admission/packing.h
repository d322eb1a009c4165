#pragma once

#include <span>

#include <absl/container/inlined_vector.h>

#include "common/resources.h"
#include "scheduler/node_index.h"

namespace heddle::admission {

// Containers that must run at the same time: three at most.
using Sizes = absl::InlinedVector<Resources, 3>;

Resources Sum(const Sizes& sizes);

// Whether all of `sizes` can be put in `rooms`. It tries every way.
bool Packs(std::span<const Resources> sizes, std::span<Resources> rooms);

// The same, for the nodes of `pool` if they were empty.
bool PacksWhenEmpty(const Sizes& sizes, const scheduler::Pool& pool);

}  // namespace heddle::admission
