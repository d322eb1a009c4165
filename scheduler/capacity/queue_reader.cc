#include "scheduler/capacity/queue_reader.h"

#include <algorithm>
#include <cmath>

#include "common/text.h"
#include "scheduler/capacity/guarantees.h"
#include "scheduler/capacity/queue_checks.h"
#include "scheduler/keys.h"
#include "scheduler/queues/queue_tree.h"

namespace heddle::scheduler {
namespace {

using Unit = Quota::Unit;
using Parts = std::map<std::string, double>;  // A queue's part of each pool, by label.

constexpr int kMaxAutoDepth = 8;
constexpr double kStockMasterShare = 0.1;
constexpr const char* kLabels = "accessible-node-labels";

Result<PriorityRule> ParsePriorityRule(const std::string& text) {
  std::map<std::string, std::string> fields;
  for (const std::string& pair : Split(text, ' ')) {
    const std::vector<std::string> sides = Split(pair, '=');
    if (sides.size() == 2) fields[ToLower(sides[0])] = sides[1];
  }
  if (!fields.contains("user") && !fields.contains("group")) {
    return Error(Code::kInvalid, "'{}' names no user= or group=", text);
  }
  PriorityRule rule{AccessList(fields["user"] + " " + fields["group"])};
  ASSIGN_OR_RETURN(rule.highest, keys::kMaxPriority.Parse(fields["max_priority"]));
  if (fields.contains("default_priority")) {
    ASSIGN_OR_RETURN(rule.usual, keys::kMaxPriority.Parse(fields["default_priority"]));
  }
  return rule;
}

void ReadAccess(const QueueKeys& keys, QueueSpec& spec) {
  for (const auto& [key, list] : {std::pair(&keys::kQueueSubmitters, &spec.submitters),
                                  std::pair(&keys::kQueueAdministrators, &spec.administrators)}) {
    const std::string text = keys.FindUntrimmed(*key).value_or(keys.subject() == "root" ? "*" : "");
    *list = AccessList(text);
    if (const std::optional<std::string> doubt = AccessList::Doubt(text)) keys.Warn(*key, *doubt);
  }
  if (spec.is_parent) return;
  spec.default_priority = keys.Get(keys::kQueueDefaultPriority, 0);
  for (const std::string& text : Split(keys.Get(keys::kQueuePriorityRules, std::string()), ']')) {
    if (text == "*") continue;
    const Result<PriorityRule> rule = ParsePriorityRule(text.substr(text.find('[') + 1));
    if (!rule.ok()) return keys.Reject(keys::kQueuePriorityRules, rule.status().message());
    spec.priority_rules.push_back(*rule);
  }
}

void ReadState(const QueueKeys& keys, const QueueSpec& parent, QueueSpec& spec) {
  spec.stopped_by = parent.stopped_by;
  const std::optional<Limit<std::string>> state = keys.Find(keys::kQueueState);
  if (!state) return;
  if (ToLower(state->value) == "stopped") {
    spec.stopped_by = state->setting;
  } else if (ToLower(state->value) != "running") {
    keys.Reject(keys::kQueueState, fmt::format("'{}' is not RUNNING or STOPPED", state->value));
  } else if (parent.stopped_by) {
    keys.Warn(keys::kQueueState, "the queue is stopped all the same, as its parent is");
  }
}

void ReadLifetimes(const QueueKeys& keys, const QueueSpec& parent, QueueSpec& spec) {
  const auto read = [&](const DurationKey& key, const std::optional<Duration>& inherited) {
    const Duration own = keys.Get(key, Duration(-1));
    if (own < Duration::zero()) return inherited;
    return own > Duration::zero() ? std::optional(own) : std::nullopt;
  };
  spec.max_lifetime = read(keys::kQueueMaxLifetime, parent.max_lifetime);
  spec.default_lifetime = read(keys::kQueueDefaultLifetime, parent.default_lifetime);
  if (spec.max_lifetime && keys.Get(keys::kQueueDefaultLifetime, Duration()) > spec.max_lifetime) {
    keys.Reject(keys::kQueueDefaultLifetime, "it is above the queue's maximum lifetime");
  }
}

void ReadLabels(const QueueKeys& keys, const QueueSpec& parent, QueueSpec& spec) {
  spec.labels = parent.labels;
  const auto own = keys.Find(keys::kQueueLabels);
  if (own && keys.subject() != "root") {  // The root may use them all, whatever it says.
    spec.labels.emplace(own->value.begin(), own->value.end());
    const auto is_inherited = [&](const std::string& label) { return parent.MayUse(label); };
    if (!std::ranges::all_of(own->value, is_inherited)) {
      keys.Reject(keys::kQueueLabels, "it has a label that the queue's parent may not use");
    }
    if (spec.labels->contains("*")) spec.labels.reset();
  }
  const std::string inherited = spec.MayUse(parent.default_label) ? parent.default_label : "";
  spec.default_label = keys.Get(keys::kQueueDefaultLabel, inherited);
  if (!spec.MayUse(spec.default_label)) {
    keys.Reject(keys::kQueueDefaultLabel, "it is not among the queue's accessible-node-labels");
  }
}

void ReadOrdering(const QueueKeys& keys, const QueueSpec& parent, QueueSpec& spec) {
  spec.priority = keys.Get(keys::kQueuePriority, 0);
  const std::string text = keys.Get(keys::kQueueOrdering, std::string());
  const std::string word = ToLower(text.substr(text.rfind('.') + 1));
  if (spec.is_parent) {
    spec.ordering = word.empty()            ? parent.ordering
                    : word == "utilization" ? Ordering::kUtilization
                                            : Ordering::kPriority;
    if (word.empty() || word == "utilization" || word == "priority-utilization") return;
  } else if (word == "fair" || word == "fairorderingpolicy") {
    spec.ordering = Ordering::kFair;
    spec.weighs_size = keys.Get(keys::kQueueSizeBasedWeight, false);
    return;
  } else {
    spec.ordering = Ordering::kFifo;
    if (word.empty() || word.starts_with("fifo")) return;
  }
  keys.Reject(keys::kQueueOrdering,
              fmt::format("'{}' is not {}", text,
                          spec.is_parent ? "utilization or priority-utilization, as a parent needs"
                                         : "fifo or fair, as a leaf needs"));
}

// The part of each pool that `child` has, when `parent` has `parts`.
Parts PartsOf(const QueueSpec& child, const Parts& parts, const Parts& weights) {
  Parts own;
  for (const auto& [label, allotment] : child.allotments) {
    const auto [unit, value] = allotment.guarantee.parts[0];
    const double above = parts.empty() ? 1 : parts.contains(label) ? parts.at(label) : 0;
    if (unit == Unit::kWeight && value > 0) own[label] = above * value / weights.at(label);
    if (unit == Unit::kFraction) own[label] = above * value;
    if (unit == Unit::kAbsolute) own[label] = above;
  }
  own.try_emplace("", 0);
  return own;
}

class Reader {
 public:
  Reader(SettingsReader& reader, const ResourceTypes& types, Rules& rules)
      : reader_(reader), types_(types), rules_(rules) {}

  void Read() {
    const QueueSpec above{.ordering = Ordering::kUtilization,
                          .user_limits = UserLimits(),
                          .preemption = {.within = reader_.Get(keys::kPreemptWithin),
                                         .share_patience = Duration::zero()}};
    QueueSpec root = ReadOwn({reader_, {"root"}}, above, true);
    root.name = "root";
    ReadChildren(root, "root", {});
    rules_.root = std::make_shared<QueueSpec>(std::move(root));
    rules_.notes.emplace_back(
        capped_ == 0
            ? "Admission limits ApplicationMasters, as maximum-am-resource-percent is unset or 0.1."
            : "maximum-am-resource-percent caps ApplicationMasters where it is not 0.1. Admission "
              "limits them too.");
    if (!rules_.sizing.counts_vcores) {
      rules_.notes.emplace_back("Vcores are not scheduled, as the calculator is the default one.");
    }
  }

 private:
  std::optional<Limit<Quota>> ReadQuota(const QueueKeys& keys, const TextKey& key, bool for_label) {
    const std::optional<Limit<std::string>> text = keys.Find(key);
    if (!text) return std::nullopt;
    const bool is_maximum = &key == &keys::kQueueMaximum;
    if (is_maximum && !for_label && ParseDouble(text->value) == -1) return std::nullopt;
    std::vector<std::string> unknown;
    Result<Quota> quota = ParseCapacity(text->value, types_, unknown);
    if (quota.ok() && is_maximum &&
        std::ranges::count(quota->parts, Unit::kWeight, &Quota::Part::unit)) {
      quota = Status(Code::kInvalid, "a maximum cannot be a weight");
    }
    if (!quota.ok()) {
      const char* hint =
          ParseDouble(text->value) == -1 ? ". Old Ambari files have it; remove this key" : "";
      keys.Reject(key, quota.status().message() + hint);
      ++unreadable_;
      return std::nullopt;
    }
    for (const std::string& name : unknown) {
      keys.Warn(key, fmt::format("'{}' is left out, as it is not in yarn.resource-types", name));
    }
    if (is_maximum && !rules_.sizing.counts_vcores && text->value.starts_with('[')) {
      quota->parts[1] = {};
    }
    return Limit<Quota>{is_maximum ? quota->AsMaximum() : *quota, text->setting};
  }

  void ReadAllotments(const QueueKeys& queue, QueueSpec& spec) {
    std::set<std::string> labels = {""};
    for (const Key* key : std::initializer_list<const Key*>{
             &keys::kQueueCapacity, &keys::kQueueMaximum, &keys::kQueueMasterShare}) {
      for (std::string& label : queue.Names(kLabels, *key)) labels.insert(std::move(label));
    }
    for (const std::string& label : labels) {
      const QueueKeys keys =
          label.empty() ? queue : queue.Beneath(fmt::format("{}.{}", kLabels, label));
      Allotment allotment;
      if (auto own = ReadQuota(keys, keys::kQueueCapacity, !label.empty())) {
        allotment.guarantee = own->value;
      }
      allotment.maximum =
          ReadQuota(keys, keys::kQueueMaximum, !label.empty()).value_or(Limit<Quota>());
      if (allotment.guarantee.Of({}, 0).memory_mb() >
          allotment.maximum.value.Of(Resources::Unlimited(), Resources::kUnlimited).memory_mb()) {
        keys.Reject(keys::kQueueCapacity, "it is above the queue's maximum-capacity");
      }
      if (!spec.is_parent) allotment.master_share = ReadMasterShare(keys, queue);
      // The root has all there is.
      if (queue.subject() != "root") spec.allotments[label] = std::move(allotment);
    }
  }

  std::optional<Limit<double>> ReadMasterShare(const QueueKeys& label, const QueueKeys& queue) {
    std::optional<Limit<double>> share = label.Find(keys::kQueueMasterShare);
    if (!share) share = queue.Find(keys::kQueueMasterShare);
    if (!share && !is_flexible_) share = master_share_;
    if (!share || std::abs(share->value - kStockMasterShare) < 1e-9) share = static_share_;
    capped_ += share ? 1 : 0;
    return share;
  }

  void ReadUserLimits(const QueueKeys& keys, const QueueSpec& parent, QueueSpec& spec) const {
    UserLimits& limits = spec.user_limits.emplace(*parent.user_limits);
    for (const std::string& user : keys.Names("user-settings", keys::kQueueUserWeight)) {
      limits.weights[user] = keys.Beneath("user-settings." + user).Get(keys::kQueueUserWeight, 1.0);
    }
    if (spec.is_parent) return;
    limits.least_fraction = keys.Find(keys::kQueueUserPercent).value_or(user_percent_);
    limits.least_fraction.value = std::min(limits.least_fraction.value / 100, 1.0);
    Limit<double> usual = is_flexible_ ? Limit<double>{-1} : user_factor_;
    if (usual.setting.ends_with("(its default)")) {
      usual.setting = Cite(keys::kQueueUserFactor.For(keys.subject()), "1 by default");
    }
    limits.factor = keys.Find(keys::kQueueUserFactor).value_or(usual);
  }

  void ReadLargest(const QueueKeys& keys, const QueueSpec& parent, QueueSpec& spec) const {
    Limit<Resources>& largest = spec.largest_container = parent.largest_container;
    const auto set = [&](const Key& key, const std::string& setting, int type, int64_t amount) {
      largest.value[type] = amount;
      largest.setting = setting;
      if (amount <= rules_.sizing.maximum[type]) return;
      keys.Reject(key, fmt::format("it is above the {} that {} allows", rules_.sizing.maximum[type],
                                   Sizing::MaximumKey(type, types_)));
    };
    for (const int type : {0, 1}) {
      const IntKey& key = type == 0 ? keys::kQueueLargestMemory : keys::kQueueLargestVcores;
      const std::optional<Limit<int>> amount = keys.Find(key);
      if (amount && amount->value >= 0) set(key, amount->setting, type, amount->value);
    }
    const std::optional<Limit<std::string>> text = keys.Find(keys::kQueueLargest);
    if (!text) return;
    std::vector<std::string> unknown;
    const Result<Quota> quota = ParseCapacity("[" + text->value + "]", types_, unknown);
    if (!quota.ok() || !unknown.empty()) {
      return keys.Reject(keys::kQueueLargest, "it is not like memory-mb=4096,vcores=2");
    }
    const Resources amounts = quota->Of(rules_.sizing.maximum, -1);
    for (int type = 0; type < types_.size(); ++type) {
      if (amounts[type] >= 0) set(keys::kQueueLargest, text->setting, type, amounts[type]);
    }
  }

  // All but its children and templates.
  QueueSpec ReadOwn(const QueueKeys& keys, const QueueSpec& parent, bool is_parent) {
    QueueSpec spec{.is_parent = is_parent, .dominant = rules_.sizing.counts_vcores};
    ReadAllotments(keys, spec);
    ReadUserLimits(keys, parent, spec);
    ReadLargest(keys, parent, spec);
    ReadAccess(keys, spec);
    ReadState(keys, parent, spec);
    ReadLifetimes(keys, parent, spec);
    ReadLabels(keys, parent, spec);
    ReadOrdering(keys, parent, spec);
    spec.max_running = keys.Find(keys::kQueueMaxParallel).value_or(max_parallel_);
    if (!is_parent) {
      const auto own = keys.Find(keys::kQueueMaxApplications);
      spec.max_applications = own && own->value >= 0 ? *own : max_applications_;
    }
    spec.preemption = parent.preemption;
    spec.preemption.may_lose = !keys.Get(keys::kQueueNoPreemption, !parent.preemption.may_lose);
    const bool within = !keys.Get(keys::kQueueNoPreemptionWithin, !parent.preemption.within);
    spec.preemption.within = within && preempts_within_ && (is_parent || spec.preemption.may_lose);
    return spec;
  }

  std::vector<std::string> ChildNames(const QueueKeys& keys) {
    std::vector<std::string> names;
    std::set<std::string> seen;
    for (std::string& name : keys.Get(keys::kQueueChildren, std::vector<std::string>())) {
      if (name.find('.') != std::string::npos) {
        keys.Reject(keys::kQueueChildren, fmt::format("the name '{}' has a dot in it", name));
      } else if (keys.subject().size() + name.size() >= QueueTree::kMaxPathBytes ||
                 ++queues_ > QueueTree::kMaxQueues) {
        keys.Reject(keys::kQueueChildren,
                    fmt::format("there may be {} queues, with paths of {} bytes",
                                QueueTree::kMaxQueues, QueueTree::kMaxPathBytes));
      } else if (seen.insert(name).second) {
        names.push_back(std::move(name));
      }
    }
    return names;
  }

  void ReadChildren(QueueSpec& parent, const std::string& path, const Parts& parts) {
    const QueueKeys keys(reader_, {path});
    const bool makes_leaves = keys.Get(keys::kQueueAutoLeaves, false);
    const bool makes_queues = keys.Get(keys::kQueueAutoQueues, false);
    std::vector<std::string> names = ChildNames(keys);
    const bool is_bare = path == "root" && names.empty() && !makes_leaves && !makes_queues;
    if (is_bare && !rules_.file.empty() && reader_.config().errors().empty()) {
      reader_.AddError(fmt::format("{}: {} is not set, so there is no queue", rules_.file.string(),
                                   keys::kQueueChildren.For(path)));
    }
    if (is_bare) names = {"default"};

    const int unreadable = unreadable_;
    std::vector<std::shared_ptr<QueueSpec>> children;
    Parts weights;
    for (const std::string& name : names) {
      const QueueKeys own(reader_, {fmt::format("{}.{}", path, name)});
      const bool is_parent = !own.Get(keys::kQueueChildren, std::vector<std::string>()).empty() ||
                             own.Get(keys::kQueueAutoLeaves, false) ||
                             own.Get(keys::kQueueAutoQueues, false);
      QueueSpec& child =
          *children.emplace_back(std::make_shared<QueueSpec>(ReadOwn(own, parent, is_parent)));
      child.name = name;
      if (is_bare) child.allotments[""].guarantee = Quota::Uniform(Unit::kFraction, 1);
      for (const auto& [label, each] : child.allotments) {
        const auto [unit, value] = each.guarantee.parts[0];
        if (unit == Unit::kWeight) weights[label] += value;
      }
    }
    parent.children.assign(children.begin(), children.end());
    // A sum that lacks a term would be a second report of the same fault.
    if (unreadable == unreadable_) CheckCapacities(parent, keys, may_mix_units_);

    for (const std::shared_ptr<QueueSpec>& child : children) {
      const Parts own = PartsOf(*child, parts, weights);
      if (child->is_parent) {
        ReadChildren(*child, fmt::format("{}.{}", path, child->name), own);
      } else {
        const auto largest = std::ranges::max_element(own, {}, &Parts::value_type::second);
        ShareOutApplications(*child, largest->second, rules_.max_applications);
      }
    }
    if (makes_leaves) {
      ReadLeafTemplate(parent, keys);
    } else if (makes_queues) {
      ReadFlexibleTemplates(parent, keys);
    }
  }

  void ReadLeafTemplate(QueueSpec& parent, const QueueKeys& keys) {
    if (!parent.children.empty()) {
      keys.Reject(keys::kQueueAutoLeaves, "such a queue can have no declared children");
    }
    QueueSpec leaf = ReadOwn(keys.Beneath("leaf-queue-template"), parent, false);
    leaf.max_applications = {kNoLimit};
    leaf.idle_lifespan = Duration::zero();  // Its guarantee goes to the next in line.
    parent.leaf_template = std::make_shared<QueueSpec>(std::move(leaf));
    parent.rations_guarantees = true;
    parent.max_children = MaxChildren(keys, keys::kQueueMaxAutoLeaves);
  }

  static Limit<int> MaxChildren(const QueueKeys& keys, const IntKey& key) {
    return keys.Find(key).value_or(
        Limit<int>{*key.Parse(key.default_value), Cite(key.For(keys.subject()), "its default")});
  }

  void ReadFlexibleTemplates(QueueSpec& parent, const QueueKeys& keys) {
    const auto has_weight = [](const auto& child) { return UnitOf(*child) == Unit::kWeight; };
    if (!may_mix_units_ && !std::ranges::all_of(parent.children, has_weight)) {
      return keys.Warn(keys::kQueueAutoQueues,
                       "no queue can be made here until the declared ones have weights");
    }
    parent.max_children = MaxChildren(keys, keys::kQueueMaxAutoQueues);
    is_flexible_ = true;
    ReadTemplates(parent, keys.subject(),
                  std::min(keys.Get(keys::kQueueAutoDepth, auto_depth_), kMaxAutoDepth));
    is_flexible_ = false;
  }

  // In `path`, "*" stands for a parent that is itself made on demand.
  void ReadTemplates(QueueSpec& parent, const std::string& path, int depth) {
    const auto read = [&](const char* kind, bool is_parent) {
      // A template also serves the paths that match it with "*" for their last names.
      std::vector<std::string> subjects;
      for (const char* section : {kind, "template"}) {
        std::vector<std::string> names = Split(path, '.');
        for (size_t last = names.size(); last-- > 0; names[last].assign(1, '*')) {
          subjects.push_back(
              fmt::format("{}.auto-queue-creation-v2.{}", Join(names, "."), section));
        }
      }
      const QueueKeys keys(reader_, std::move(subjects));
      QueueSpec spec = ReadOwn(keys, parent, is_parent);
      if (UnitOf(spec) == Unit::kUnset)
        spec.allotments[""].guarantee = Quota::Uniform(Unit::kWeight, 1);
      if (keys.Get(keys::kQueueAutoRemoval, true)) spec.idle_lifespan = auto_expiry_;
      if (is_parent) {
        spec.max_children = MaxChildren(keys, keys::kQueueMaxAutoQueues);
        ReadTemplates(spec, path + ".*", depth - 1);
      } else {
        ShareOutApplications(spec, 1, rules_.max_applications);
      }
      return std::make_shared<QueueSpec>(std::move(spec));
    };
    if (depth > 0) parent.leaf_template = read("leaf-template", false);
    if (depth > 1) parent.parent_template = read("parent-template", true);
  }

  Limit<int> ReadMaxApplications() {
    const Limit<int> each = ReadLimit(reader_, keys::kMaxApplicationsOfAnyQueue);
    return each.value > 0 ? each : Limit<int>{-1};
  }

  SettingsReader& reader_;
  const ResourceTypes& types_;
  Rules& rules_;

  const bool may_mix_units_ = !reader_.Get(keys::kLegacyQueueMode);
  const bool preempts_within_ = reader_.Get(keys::kPreemptWithin);
  const std::optional<Limit<double>> static_share_ = ReadStaticShare(reader_, kStockMasterShare);
  const Limit<double> master_share_ = ReadLimit(reader_, keys::kMasterShare);
  const Limit<double> user_percent_ = ReadLimit(reader_, keys::kUserPercent);
  const Limit<double> user_factor_ = ReadLimit(reader_, keys::kUserFactor);
  const Limit<int> max_parallel_ = ReadLimit(reader_, keys::kMaxParallel);
  const Limit<int> max_applications_ = ReadMaxApplications();
  const int auto_depth_ = reader_.Get(keys::kAutoDepth);
  const Duration auto_expiry_ = reader_.Get(keys::kAutoExpiry);

  bool is_flexible_ = false;  // The queues being read are templates of the second kind.
  int queues_ = 0;
  int capped_ = 0;
  int unreadable_ = 0;
};

}  // namespace

void ReadCapacityQueues(SettingsReader& reader, const ResourceTypes& types, Rules& rules) {
  Reader(reader, types, rules).Read();
}

}  // namespace heddle::scheduler
