#pragma once

#include <set>
#include <string>

#include "admission/standstill.h"
#include "cluster/life_cycle.h"
#include "cluster/state.h"

namespace heddle::cluster {

// Ends the waits that admission could not prevent: standstills, gangs that do not assemble, and
// waits to start that have gone past their deadline.
class Jams {
 public:
  Jams(State& state, LifeCycle& life_cycle) : state_(state), life_cycle_(life_cycle) {}

  void Expire();
  Time next_deadline() const;

 private:
  void OnAlarm(Application& application);
  void OnGangLate(Application& application);
  void Review();
  Application* ChooseToRequeue(const admission::Standstill& standstill) const;
  void Requeue(Application& application, const std::string& why, Duration delay);
  void Report(const admission::Standstill* standstill);

  State& state_;
  LifeCycle& life_cycle_;
  Time review_at_;
};

}  // namespace heddle::cluster
