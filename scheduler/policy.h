#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/resource_types.h"
#include "common/settings_reader.h"
#include "scheduler/queues/queue.h"
#include "scheduler/sizing.h"
#include "scheduler/wait_reason.h"

namespace heddle::scheduler {

class QueueTree;

struct PreemptionSettings {
  bool enabled = false;
  Duration interval{};         // Between looks for the starved.
  Duration grace{};            // From the warning to the kill.
  double min_utilization = 0;  // Of the pool.
  double margin = 0;           // A queue this little above its guarantee loses nothing.
  bool may_overshoot = false;  // The last kill may take a queue below its share.
  bool may_take_masters = true;
};

// What a policy's settings say of the whole scheduler.
struct Rules {
  // For one user, over all queues.
  const Limit<int>& MaxRunningOf(const std::string& user) const {
    const auto own = max_running_by_user.find(user);
    return own == max_running_by_user.end() ? max_running_per_user : own->second;
  }

  std::string_view name;  // As Hadoop's clients know it: "FairScheduler".
  QueueSpec::Pointer root;
  Sizing sizing;
  PreemptionSettings preemption;
  double reservable_nodes = 0;  // The part of a pool that one application may reserve.
  Limit<int> max_applications{kNoLimit};
  Limit<int> max_running_per_user{kNoLimit};
  std::map<std::string, Limit<int>> max_running_by_user;

  // Where Hadoop's schedulers differ for no deeper reason.
  bool short_names = false;           // A queue goes by its last name, if no other has that.
  bool always_checks_submit = false;  // Even with yarn.acl.enable off.
  bool moves_must_fit = false;        // An application cannot be moved past a limit.

  fs::path file;  // Empty if there was none.
  fs::path watched_file;
  std::vector<std::string> notes;  // For the log and `heddle config check`.
};

// What sets one of YARN's schedulers apart from the others. A policy holds settings, never state.
class Policy {
 public:
  struct Applicant {
    const User& user;
    std::string_view queue;  // As it was asked for.
    std::string_view name;
  };

  // How long a container waits for a host that it names, and how long in all for a rack.
  struct LocalityWaits {
    Duration host{};
    Duration rack{};
  };

  // A leaf queue that has been below `amount` for `patience` may preempt.
  struct Due {
    Resources amount;
    std::optional<Duration> patience;
  };

  explicit Policy(Rules rules) : rules_(std::move(rules)) {}
  virtual ~Policy() = default;

  const Rules& rules() const { return rules_; }

  // The full path of the queue for a new application. If it does not exist, it is to be made.
  virtual Result<std::string> Place(const Applicant& applicant, const QueueTree& queues) const = 0;

  // Sets the allotment, guarantee, weight and maximum of each child of `parent`.
  virtual void Allot(QueueSeat& parent) const = 0;

  // For a child of `parent` that is made on demand. Null if there may be none.
  virtual QueueSpec::Pointer Template(const QueueSpec& parent, bool is_leaf) const {
    return is_leaf ? parent.leaf_template : parent.parent_template;
  }

  // What `queue` gets when all queues are busy.
  virtual Resources Entitlement(const QueueSeat& queue) const { return queue.guarantee; }

  // Preemption leaves `leaf` this much, whatever others are owed.
  virtual Resources SafeShare(const QueueSeat& leaf) const { return leaf.guarantee; }

  // What the AM is told that it could still get, at most.
  virtual Resources Headroom(const UserSeat& /*user*/) const { return Resources::Unlimited(); }

  // Why the AM share has no room for an AM of `size`. This may change only when an AM or an
  // application comes or goes, or the queues are allotted anew.
  virtual std::optional<WaitReason> MasterRefusal(const UserSeat& /*user*/,
                                                  const Resources& /*size*/) const {
    return std::nullopt;
  }

  virtual LocalityWaits WaitsIn(const Pool& /*pool*/) const { return {}; }
  virtual std::array<Due, 2> DuesOf(const QueueSeat& /*leaf*/) const { return {}; }

 private:
  Rules rules_;
};

// The policy that yarn.resourcemanager.scheduler.class names. Never null.
std::shared_ptr<const Policy> ReadPolicy(SettingsReader& reader, const ResourceTypes& types);

// The AM share of queues that set none. It takes the `static` admission policy to give them one.
std::optional<Limit<double>> ReadStaticShare(SettingsReader& reader, double hadoops_default);

// A user's or a group's name, as one part of a queue's path.
std::string AsQueueName(std::string_view name);

// A queue's share and limits as the file gives them, on one line.
std::string Summarize(const QueueSpec& spec, const ResourceTypes& types);

}  // namespace heddle::scheduler
