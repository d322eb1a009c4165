#pragma once

#include <string>

#include "cluster/life_cycle.h"
#include "cluster/state.h"

namespace heddle::cluster {

// What clients ask of the cluster. A command that fails changes nothing.
class Applications {
 public:
  Applications(State& state, LifeCycle& life_cycle) : state_(state), life_cycle_(life_cycle) {}

  ApplicationId NewId();

  // Submitting an id again succeeds and does nothing, so that a client can retry.
  Status Submit(Submission submission);

  // Takes effect at once. Succeeds, and changes nothing, if the application has ended.
  Status Kill(const ApplicationId& id, const std::string& user, const std::string& reason);

  // Does nothing to an attempt that has ended.
  Status FailAttempt(const AttemptId& id, const std::string& user);

  // Kills those that have outlived their lifetime.
  void Expire();
  Time next_deadline() const;

 private:
  Status Normalize(Submission& submission) const;

  State& state_;
  LifeCycle& life_cycle_;
};

}  // namespace heddle::cluster
