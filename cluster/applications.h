#pragma once

#include <string>

#include "cluster/life_cycle.h"
#include "cluster/rules/tags.h"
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
  Status Kill(const ApplicationId& id, const User& user, const std::string& reason);

  // It is to be killed if its client's connection breaks.
  Status Tether(const ApplicationId& id, const User& user);

  // Gives a live application from the store its place in the scheduler, or else fails it.
  void Restore(Application& application, Status obstacle);

  // Writes fail, or with no `fault` succeed again. While there is one, submissions are refused.
  void NoteStoreFault(const Status& fault) { state_.store_fault = fault; }
  // Fails applications whose submitters have been told that they could not be stored.
  void Withdraw(std::span<const ApplicationId> ids, const std::string& why);

  // Does nothing to an attempt that has ended.
  Status FailAttempt(const AttemptId& id, const User& user);

  // With its containers. The queue must exist.
  Status Move(const ApplicationId& id, const User& user, const std::string& queue);

  // These return what is now in force, which a limit may have made less than was asked. They change
  // nothing if the application has ended. `expiry` is by the wall clock.
  Result<int> SetPriority(const ApplicationId& id, const User& user, int priority);
  Result<Time> SetExpiry(const ApplicationId& id, const User& user, Time expiry);

  // The container, if `user` may send it a signal.
  Result<ContainerInfo> FindToSignal(const ContainerId& id, const User& user);

  // Kills those that have outlived their lifetime.
  void Expire();
  Time next_deadline() const;

 private:
  Status Normalize(Submission& submission) const;
  Status FitToQueue(Submission& submission, const scheduler::Queue& leaf);
  Status FitMasterAsks(Submission& submission, const scheduler::Queue& leaf);
  Result<scheduler::Queue*> QueueToRestoreIn(const Application& application);
  void Enroll(Application& application, scheduler::Queue& leaf, Declarations declared);
  Result<Application*> FindToModify(const ApplicationId& id, const User& user);
  scheduler::App* FindParent(scheduler::Profile& profile, const User& user);
  void SetLifetime(Application& application, std::optional<Duration> lifetime);

  State& state_;
  LifeCycle& life_cycle_;
};

}  // namespace heddle::cluster
