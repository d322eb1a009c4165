#pragma once

#include <optional>

#include "cluster/state.h"

namespace heddle::cluster {

// What an application says of itself in tags, which unmodified clients can set.
struct Declarations {
  scheduler::Profile profile;
  std::optional<Duration> start_within;
};

// Its AM's asks must be rounded already. Fails on a tag that starts with "heddle." and cannot be
// understood, and on a gang that `leaf` could never hold. docs/admission.md has the forms.
Result<Declarations> ReadTags(State& state, const Submission& submission,
                              const scheduler::Queue& leaf);

}  // namespace heddle::cluster
