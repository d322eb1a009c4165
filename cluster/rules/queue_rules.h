// What a leaf queue lets in, and on which terms.

#pragma once

#include <optional>

#include "cluster/state.h"

namespace heddle::cluster {

// Fails if it is stopped, or has all the applications that it may.
Status CheckEntry(const scheduler::Queue& leaf, const std::string& user);

// Fails if `ask`, which is `what`, would wait for ever, however many nodes joined.
Status CheckFitsQueues(const State& state, const scheduler::Queue& leaf, const Ask& ask,
                       std::string_view what);

// Fails if what the application has and wants is not allowed there.
Status CheckMove(const State& state, const Application& application, const scheduler::Queue& leaf);

Result<int> PriorityIn(const State& state, const scheduler::Queue& leaf, const User& user,
                       std::optional<int> asked);
std::optional<Duration> StartDeadlineIn(const State& state, const scheduler::Queue& leaf,
                                        std::optional<Duration> asked);
std::optional<Duration> LifetimeIn(const scheduler::Queue& leaf, std::optional<Duration> asked);

}  // namespace heddle::cluster
