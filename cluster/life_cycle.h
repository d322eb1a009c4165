#pragma once

#include <string>

#include "cluster/containers.h"
#include "cluster/state.h"
#include "cluster/upkeep/suspects.h"

namespace heddle::cluster {

// Moves applications and their attempts from state to state, whoever or whatever is the cause.
class LifeCycle {
 public:
  static constexpr size_t kMaxDiagnosticsBytes = 64 << 10;

  LifeCycle(State& state, Containers& containers, Suspects& suspects)
      : state_(state), containers_(containers), suspects_(suspects) {}

  // With a `delay`, it asks for its AM only when its alarm has gone off.
  void StartAttempt(Application& application, Duration delay = {});
  void AskForMaster(Application& application);
  // Its AM was granted before a restart, and never reached the node. It asks for one anew.
  void UndoLaunch(Application& application);
  void MarkRegistered(Application& application, MasterEndpoint endpoint);

  // The AM has given its verdict. A managed AM keeps its containers until it exits.
  void Finish(Application& application, FinalStatus verdict, const std::string& diagnostics);

  // Ends the current attempt, and starts another if one is left. If the AM has given its verdict
  // already, that stands.
  void FailAttempt(Application& application, const std::string& why, bool counts_as_failure);

  // Ends the current attempt at no cost in attempts, and starts another. Its containers get no time
  // to clean up: an AM that thinks that it is the last would remove what the next one needs.
  void Requeue(Application& application, const std::string& why, Duration delay);

  // These end the application, whatever attempts are left.
  void Fail(Application& application, const std::string& why);
  void Kill(Application& application, const std::string& why);

  // The same for a stored application that the scheduler cannot take.
  void Abandon(Application& application, const std::string& why);

  // The container is no longer on its node. If it held an AM, the attempt ends too.
  void EndContainer(Container& container, ContainerExit exit);

  void OnMasterExit(Application& application, const ContainerExit& exit);

  // Tells its node to stop it, then does the same.
  void AbortContainer(Container& container, const std::string& why);

  // Ends the containers whose warnings have run out.
  void Preempt();

  // Makes every grant that can be made, and launches the AMs among them.
  void GrantAll();

  // The only place where an Application is destroyed.
  void ForgetOldApplications();

 private:
  enum class Ending { kStopAll, kKeepTasks, kKillAll };

  void EndFinishedAttempt(Application& application);
  void EndAttempt(Application& application, AttemptState end, Ending ending);
  bool MayRetry(const Application& application) const;
  void SetState(Application& application, ApplicationState state);
  void Conclude(Application& application, ApplicationState state, FinalStatus status,
                const std::string& diagnostics);
  void Retire(Application& application);
  void Archive(Application& application);

  State& state_;
  Containers& containers_;
  Suspects& suspects_;
};

}  // namespace heddle::cluster
