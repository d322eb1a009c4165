#pragma once

#include <map>
#include <optional>

#include "scheduler/admission_gate.h"
#include "scheduler/placement/gangs.h"
#include "scheduler/placement/holds.h"
#include "scheduler/queues/master_lines.h"
#include "scheduler/queues/ranking.h"

namespace heddle::scheduler {

// Chooses the next container, and its node. On the way it sets aside those who may not have one,
// and reserves room for those whom a smaller container would overtake.
class Placer {
 public:
  struct Choice {
    explicit operator bool() const { return seat != nullptr; }

    AppSeat* seat = nullptr;
    AskKey key;
    Node* node = nullptr;
  };

  Placer(const QueueTree& queues, const NodeIndex& nodes, AdmissionGate& gate, Ranking& ranking,
         MasterLines& lines, Holds& holds, const Gangs& gangs, const Time& now)
      : queues_(queues),
        nodes_(nodes),
        gate_(gate),
        ranking_(ranking),
        lines_(lines),
        holds_(holds),
        gangs_(gangs),
        now_(now) {}

  // Nothing if no more can be granted in `pool`. Otherwise the caller must grant it.
  Choice Choose(Pool& pool);

  // Why `app`, which wants an AM of `size`, may have none anywhere.
  std::optional<WaitReason> MasterRefusal(const AppSeat& seat, const Resources& size) const;
  // The same for one node, given that there is no such refusal.
  std::optional<WaitReason> MasterRefusalOn(const Node& node, const AppSeat& seat,
                                            const Resources& size) const;

  // The capacity of the nodes that have not reported since a restart.
  const Resources& unheard() const { return unheard_; }
  void set_unheard(const Resources& capacity) { unheard_ = capacity; }
  // Whether what runs on those could make this container one too many.
  bool WaitsForUnheard(const AppSeat& seat, const Resources& size) const;

  // Whether a container of `group` could go to `node`, if there were room.
  bool MayGo(const AppSeat& seat, const AskTable::Group& group, const Node& node) const;

  // Whether `hold` is still of use to its application.
  bool IsWanted(const Hold& hold) const;

  // Reopens the applications whose wait for a nearer node is over.
  void Advance();
  void CancelAlarm(App& app);
  Time next_deadline() const { return alarms_.empty() ? kNever : alarms_.begin()->first.first; }

 private:
  void StopLine(const AppSeat& seat);
  Choice FromHolds(const Pool& pool);
  Choice Search(const Pool& pool);
  Choice Walk(Seat& seat, const Resources& room, bool fresh_only);
  Choice Visit(AppSeat& seat, const Resources& room, bool fresh_only);
  Node* FindNode(const AppSeat& seat, const AskTable::Group& group, bool fresh_only) const;
  bool GateAllows(const AppSeat& seat, const Resources& size, const Node& node) const;
  bool WaitsForNearerNode(App& app, const AskKey& key, const Pool& pool, const Node& node);
  bool ReserveAhead(const Choice& winner);
  bool DeservesReservation(const AppSeat& seat, const AskTable::Group& group,
                           const Choice& winner) const;

  const QueueTree& queues_;
  const NodeIndex& nodes_;
  AdmissionGate& gate_;
  Ranking& ranking_;
  MasterLines& lines_;
  Holds& holds_;
  const Gangs& gangs_;
  const Time& now_;
  Resources unheard_;
  std::map<std::pair<Time, int64_t>, App*> alarms_;  // By time and sequence.
};

// Whether a container of `group` may be placed in `pool`.
inline bool MayUse(const Pool& pool, const App& app, const AskTable::Group& group) {
  return group.pool == pool.index ||
         (pool.index == Pool::kBorrowed && group.pool == Pool::kUnlabelled && !app.wants_master);
}

}  // namespace heddle::scheduler
