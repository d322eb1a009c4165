#pragma once

#include <map>
#include <optional>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "scheduler/node_index.h"
#include "scheduler/queues/ranking.h"
#include "scheduler/wait_reason.h"

namespace heddle::scheduler {

// Starts a gang whole or not at all. Its AM may start only when all its tasks fit too. Their room
// is then kept in berths, which are charged as holds are, until the AM asks for it.
class Gangs {
 public:
  struct Boarding {
    AppSeat* seat = nullptr;
    AskKey key;
    Node* node = nullptr;
  };

  Gangs(NodeIndex& nodes, Ranking& ranking) : nodes_(nodes), ranking_(ranking) {}

  // Why the gang of `seat`, with an AM of `size`, does not fit now. With a `node`, the AM is to go
  // there.
  std::optional<WaitReason> Refusal(const AppSeat& seat, const Resources& size,
                                    const Node* node = nullptr) const;

  // The seat beneath which that gang lacks room, if it would fit there with nobody else.
  const Seat* ShortOfRoom(const AppSeat& seat, const Resources& size) const;

  // Its AM has just been placed, where there was no refusal.
  void Berth(App& app);
  void Unberth(App& app);
  void UnberthFrom(const Node& node);

  void Forget(const App& app) { started_.erase(&app); }

  // What the tasks of gangs that want more hold there.
  Resources IncompleteOn(const Node& node) const;

  // It may have asked for something.
  void OnAsked(App& app);
  // Turns a berth into a choice, which the caller must grant.
  std::optional<Boarding> Board();

 private:
  void Free(App& app, size_t berth);

  NodeIndex& nodes_;
  Ranking& ranking_;
  std::map<int64_t, App*> berthed_;  // These two are by sequence.
  std::map<int64_t, App*> asking_;
  absl::flat_hash_set<const App*> started_;
};

// How many containers of `size` fit in `room`.
int64_t CountFitting(const Resources& size, const Resources& room);

// How many tasks the gang of `app` is short of.
int Missing(const App& app);

}  // namespace heddle::scheduler
