#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "resourcemanager/ha/leader_watch.h"
#include "resourcemanager/ha/members.h"
#include "resourcemanager/zoo/zoo_store.h"

namespace heddle::resourcemanager {

// Decides when this process leads. It stands by, then it may lead, and then it is done: a leader
// that is deposed starts over as a new process. docs/ha.md has the argument. It belongs to the main
// loop, which must not run again once it is destroyed.
class Election {
 public:
  // The daemon, as the election sees it.
  class Candidate {
   public:
    virtual ~Candidate() = default;

    // Does all that could fail before a claim, and opens the leader's port. Retreat() undoes that.
    virtual Status Prepare() = 0;
    virtual void Retreat() = 0;

    // The claim has succeeded.
    virtual Status Lead(std::unique_ptr<rpc::Store> store, const ZooLease::Term& term) = 0;

    // What the accessors below return may have changed.
    virtual void OnNews() = 0;

    // With kStandby, the process should start over. Otherwise it cannot go on.
    virtual void OnEnd(const Status& why) = 0;
  };

  using Done = absl::AnyInvocable<void(const Status&)>;

  // `members` and `candidate` must outlive it.
  Election(const ZooSettings& settings, const Members& members, size_t self, Candidate& candidate);

  // Ask before each thing that only a leader may do.
  bool IsLeader();

  // On an operator's word, whoever leads now.
  void Seize(Done done);
  void Resign(const std::string& why);

  // The other member that leads, as far as is known.
  const Member* leader() const;

  // There may be no leader, but one is expected in a moment.
  bool is_in_transition() const;

  // Why it could not take over now, if it could not.
  Status obstacle() const { return trouble_.ok() ? unfitness_ : trouble_; }

  bool has_heard() const { return term_.has_value(); }  // From ZooKeeper, ever.
  bool is_connected() const { return has_heard() && trouble_.ok(); }

 private:
  void Look();
  void Consider(const Result<ZooLease::Term>& seen);
  void Follow(const ZooLease::Term& term);
  void NoteDoubt();
  bool IsVacant() const;
  Duration Deference() const;
  Status TakeOver(const ZooLease::Term& seen);
  void Renew();
  void WatchLease();
  void End(const Status& why);

  const Members& members_;
  const size_t self_;
  Candidate& candidate_;
  const std::string name_;  // As a holder.
  std::shared_ptr<ZooLease> lease_;
  std::unique_ptr<ZooStore> store_;  // The worker's, while it looks.
  int64_t store_election_ = 0;       // Likewise.

  std::optional<ZooLease::Term> term_;
  std::optional<size_t> last_leader_;
  LeaderWatch watch_;
  std::optional<Time> in_doubt_since_;
  Status trouble_;    // With ZooKeeper.
  Status unfitness_;  // What Prepare() said last.
  Time next_try_;
  std::vector<Done> orders_;  // To seize.

  bool has_won_ = false;
  bool has_ended_ = false;
  bool is_looking_ = false;
  bool must_look_again_ = false;
  rpc::Timer next_look_;
  rpc::Timer deadline_;
  rpc::WorkerPool worker_{1};
};

}  // namespace heddle::resourcemanager
