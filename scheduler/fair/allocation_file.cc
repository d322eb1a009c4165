#include "scheduler/fair/allocation_file.h"

#include <algorithm>
#include <array>

#include "common/spelling.h"
#include "common/text.h"
#include "scheduler/fair/amounts.h"
#include "scheduler/keys.h"
#include "scheduler/queues/queue_tree.h"

namespace heddle::scheduler {
namespace {

using Names = std::span<const std::string_view>;

constexpr std::chrono::seconds kIdleLifespan{300};

constexpr auto kQueueFields = std::to_array<std::string_view>(
    {"weight", "minResources", "maxResources", "maxChildResources", "maxContainerAllocation",
     "maxRunningApps", "maxAMShare", "schedulingPolicy", "aclSubmitApps", "aclAdministerApps",
     "minSharePreemptionTimeout", "fairSharePreemptionTimeout", "fairSharePreemptionThreshold",
     "allowPreemptionFrom"});
constexpr auto kTopFields = std::to_array<std::string_view>(
    {"queueMaxResourcesDefault", "queueMaxAppsDefault", "queueMaxAMShareDefault",
     "userMaxAppsDefault", "defaultQueueSchedulingPolicy", "defaultMinSharePreemptionTimeout",
     "defaultFairSharePreemptionTimeout", "defaultFairSharePreemptionThreshold",
     "queuePlacementPolicy", "user"});
constexpr auto kUserFields = std::to_array<std::string_view>({"maxRunningApps"});

// The elements of one <queue>, <user> or <allocations>. Of two with one name, the last counts.
struct Section {
  std::string name;
  std::string origin;
  bool is_parent = false;
  std::map<std::string, const XmlElement*, std::less<>> fields;
  std::vector<Section> queues;
  std::map<std::string, size_t> queue_at;
};

std::string_view CurrentName(const std::string& name, Names fields) {
  if (name == "schedulingMode") return "schedulingPolicy";
  if (name == "defaultQueueSchedulingMode") return "defaultQueueSchedulingPolicy";
  if (name == "fairSharePreemptionTimeout" && fields.data() == kTopFields.data()) {
    return "defaultFairSharePreemptionTimeout";
  }
  return name;
}

// What to do about an element that means nothing where it stands.
std::string Advice(const std::string& name, Names fields) {
  static const std::map<std::string_view, std::string_view> kHadoop1 = {
      {"minMaps", "minResources"},
      {"minReduces", "minResources"},
      {"maxMaps", "maxResources"},
      {"maxReduces", "maxResources"},
      {"maxRunningJobs", "maxRunningApps"},
      {"userMaxJobsDefault", "userMaxAppsDefault"},
      {"poolMaxJobsDefault", "queueMaxAppsDefault"},
      {"defaultPoolSchedulingMode", "defaultQueueSchedulingPolicy"}};
  if (const auto now = kHadoop1.find(name); now != kHadoop1.end()) {
    return fmt::format("it is from Hadoop 1. Use <{}>", now->second);
  }
  if (std::ranges::count(kTopFields, name) > 0) return "it belongs directly inside <allocations>";
  if (std::ranges::count(kQueueFields, name) > 0) return "it belongs inside a <queue>";
  if (ToLower(name).find("reservation") != std::string::npos) {
    return "Heddle has no ReservationSystem";
  }
  std::vector<std::string_view> known(fields.begin(), fields.end());
  known.emplace_back("queue");
  const std::optional<std::string> nearest = Nearest(name, known);
  return nearest ? fmt::format("did you mean <{}>?", *nearest) : "it is not a setting";
}

constexpr double kStockMasterShare = 0.5;

class Parser {
 public:
  Parser(SettingsReader& reader, const ResourceTypes& types, Rules& rules)
      : reader_(reader), types_(types), rules_(rules) {}

  Allocations Parse(const XmlElement& document) {
    Section top;
    Gather(document, kTopFields, top, 0);
    ReadDefaults(top);
    ReadUsers(document, top);
    allocations_.placement = ReadPlacementRules(Find(top, "queuePlacementPolicy"), reader_);

    Section root{.name = "root", .queues = std::move(top.queues)};
    const auto is_root = [](const Section& queue) { return ToLower(queue.name) == "root"; };
    if (const auto own = std::ranges::find_if(root.queues, is_root); own != root.queues.end()) {
      if (root.queues.size() > 1) {
        reader_.AddError(own->origin + ": if the root is declared, all other queues go inside it");
      }
      root = Section(std::move(*own));
    }
    root.is_parent = true;
    QueueSpec above = allocations_.defaults;
    rules_.root = ReadQueue(root, "root", above);
    rules_.notes.emplace_back(
        capped_ == 0 && !allocations_.defaults.allotments[""].master_share
            ? "Admission limits ApplicationMasters, as no queue has a maxAMShare."
            : "maxAMShare caps ApplicationMasters where it is set. Admission limits them too.");
    return std::move(allocations_);
  }

 private:
  void Gather(const XmlElement& element, Names fields, Section& section, size_t path_bytes) {
    for (const XmlElement& child : element.children) {
      const std::string_view name = CurrentName(child.name, fields);
      if ((name == "queue" || name == "pool") && fields.data() != kUserFields.data()) {
        GatherQueue(child, section, path_bytes);
      } else if (std::ranges::count(fields, name) > 0) {
        section.fields[std::string(name)] = &child;
      } else {
        reader_.AddWarning(fmt::format("{}: <{}> has no effect: {}", child.origin, child.name,
                                       Advice(child.name, fields)));
      }
    }
  }

  void GatherQueue(const XmlElement& element, Section& parent, size_t path_bytes) {
    const std::string name(Trim(element.Attribute("name").value_or("")));
    path_bytes += name.size() + 1;
    if (name.empty() || name.find('.') != std::string::npos) {
      return reader_.AddError(fmt::format("{}: a queue needs a name with no dot in it, not '{}'",
                                          element.origin, Truncate(name, 100)));
    }
    if (path_bytes > QueueTree::kMaxPathBytes || ++queues_ > QueueTree::kMaxQueues) {
      return reader_.AddError(fmt::format("{}: there may be {} queues, with paths of {} bytes",
                                          rules_.file.string(), QueueTree::kMaxQueues,
                                          QueueTree::kMaxPathBytes));
    }
    parent.is_parent = true;
    const auto [index, is_new] = parent.queue_at.try_emplace(name, parent.queues.size());
    if (is_new) parent.queues.push_back({name, element.origin});
    Section& queue = parent.queues[index->second];
    if (Trim(element.Attribute("type").value_or("")) == "parent") queue.is_parent = true;
    Gather(element, kQueueFields, queue, path_bytes);
  }

  static const XmlElement* Find(const Section& section, std::string_view name) {
    const auto field = section.fields.find(name);
    return field == section.fields.end() ? nullptr : field->second;
  }

  // If the element is there and `parse` takes its text, gives `use` the value and its setting.
  template <typename Parse, typename Use>
  void Read(const Section& section, std::string_view name, Parse parse, Use use) {
    field_ = Find(section, name);
    if (field_ == nullptr) return;
    const auto value = parse(std::string(Trim(field_->text)));
    if (!value.ok()) return Reject(value.status().message());
    use(Limit<std::remove_cvref_t<decltype(*value)>>{*value, Cite(field_->name, field_->origin)});
  }

  void Reject(std::string_view why) {
    reader_.AddError(fmt::format("{}: <{}>: {}", field_->origin, field_->name, why));
  }

  void Warn(std::string_view what) {
    reader_.AddWarning(fmt::format("{}: <{}>: {}", field_->origin, field_->name, what));
  }

  static Result<double> Number(const std::string& text) {
    return ParseReal(text, -kNoBound, kNoBound);
  }

  void ReadCount(const Section& section, std::string_view name, Limit<int>& limit) {
    const auto parse = [](const std::string& text) { return keys::kMaxParallel.Parse(text); };
    Read(section, name, parse, [&](Limit<int> count) { limit = std::move(count); });
  }

  template <typename Use>
  void ReadAmounts(const Section& section, std::string_view name, Use use) {
    Read(
        section, name, [this](const std::string& text) { return ParseFairAmounts(text, types_); },
        use);
  }

  void ReadMaximum(const Section& section, std::string_view name, Limit<Quota>& maximum) {
    ReadAmounts(section, name, [&](const Limit<Quota>& quota) {
      maximum = {quota.value.AsMaximum(), quota.setting};
    });
  }

  double Fraction(double value) {
    const double fraction = std::clamp(value, 0.0, 1.0);
    if (fraction != value)
      Warn(fmt::format("it is a fraction, so {} counts as {}", value, fraction));
    return fraction;
  }

  void ReadMasterShare(const Section& section, std::string_view name, Allotment& allotment) {
    Read(section, name, Number, [&](const Limit<double>& share) {
      allotment.master_share.reset();
      if (share.value != -1) allotment.master_share = {Fraction(share.value), share.setting};
    });
  }

  void ReadOrdering(const Section& section, std::string_view name, QueueSpec& spec) {
    const auto parse = [&](const std::string& text) -> Result<std::string> {
      std::string word = ToLower(text.substr(text.rfind('.') + 1));
      if (word == "fairsharepolicy") word = "fair";
      if (word == "dominantresourcefairnesspolicy") word = "drf";
      if (word == "fifopolicy") word = "fifo";
      if (word == "fair" || word == "drf" || (word == "fifo" && !spec.is_parent)) return word;
      return Error(Code::kInvalid, "'{}' is not fair, drf or, for a leaf queue only, fifo", text);
    };
    Read(section, name, parse, [&](const Limit<std::string>& policy) {
      spec.ordering = policy.value == "fifo" ? Ordering::kFifo : Ordering::kFair;
      spec.dominant = policy.value == "drf";
    });
  }

  void ReadPreemption(const Section& section, const std::array<std::string_view, 3>& names,
                      PreemptionSpec& spec) {
    for (const auto& [name, patience] : {std::pair(names[0], &spec.guarantee_patience),
                                         std::pair(names[1], &spec.share_patience)}) {
      Read(
          section, name,
          [](const std::string& text) { return keys::kQueueMaxLifetime.Parse(text); },
          [target = patience](const Limit<Duration>& wait) {
            *target = wait.value < Duration::zero() ? std::nullopt : std::optional(wait.value);
          });
    }
    Read(section, names[2], Number,
         [&](const Limit<double>& part) { spec.share_threshold = Fraction(part.value); });
  }

  void ReadAccess(const Section& section, std::string_view name, AccessList& list) {
    field_ = Find(section, name);
    if (field_ == nullptr) return;
    list = AccessList(field_->text);
    if (const std::optional<std::string> doubt = AccessList::Doubt(field_->text)) Warn(*doubt);
  }

  void ReadDefaults(const Section& top) {
    QueueSpec& spec = allocations_.defaults;
    spec = {.is_parent = true,
            .weight = 1,
            .weighs_size = reader_.Get(keys::kSizeBasedWeight),
            .weighs_priority = true,
            .preemption = {.share_threshold = 0.5},
            .idle_lifespan = kIdleLifespan};
    ReadMaximum(top, "queueMaxResourcesDefault", spec.allotments[""].maximum);
    spec.allotments[""].master_share = ReadStaticShare(reader_, kStockMasterShare);
    ReadMasterShare(top, "queueMaxAMShareDefault", spec.allotments[""]);
    ReadCount(top, "queueMaxAppsDefault", spec.max_running);
    ReadOrdering(top, "defaultQueueSchedulingPolicy", spec);
    ReadPreemption(top,
                   {"defaultMinSharePreemptionTimeout", "defaultFairSharePreemptionTimeout",
                    "defaultFairSharePreemptionThreshold"},
                   spec.preemption);
  }

  void ReadUsers(const XmlElement& document, const Section& top) {
    ReadCount(top, "userMaxAppsDefault", rules_.max_running_per_user);
    for (const XmlElement& element : document.children) {
      if (element.name != "user") continue;
      Section user;
      Gather(element, kUserFields, user, 0);
      if (user.fields.empty()) continue;
      const std::string name(Trim(element.Attribute("name").value_or("")));
      ReadCount(user, "maxRunningApps", rules_.max_running_by_user[name]);
    }
  }

  void ReadShare(const Section& section, QueueSpec& spec) {
    Allotment& allotment = spec.allotments[""];
    Read(section, "weight", Number, [&](const Limit<double>& weight) {
      if (weight.value < 0) Warn("a weight below 0 counts as 0");
      spec.weight = std::clamp(weight.value, 0.0, 1e9);
    });
    ReadMaximum(section, "maxResources", allotment.maximum);
    ReadAmounts(section, "minResources", [&](const Limit<Quota>& minimum) {
      allotment.guarantee = minimum.value;
      const Resources most =
          allotment.maximum.value.Of(Resources::Unlimited(), Resources::kUnlimited);
      const Resources least = minimum.value.Of({}, 0);
      if (least.FitsIn(most)) return;
      Warn("it is above the maximum, and so raises that");
      for (int type = 0; type < Resources::kMaxTypes; ++type) {
        if (least[type] > most[type])
          allotment.maximum.value.parts[type] = minimum.value.parts[type];
      }
    });
    if (allotment.maximum.value.Of(Resources::Unlimited(), 1).memory_mb() == 0) {
      reader_.AddWarning(fmt::format("{}: nothing can run in this queue, as {} has no memory",
                                     section.origin, allotment.maximum.setting));
    }
    if (Find(section, "maxChildResources") != nullptr) {
      ReadMaximum(section, "maxChildResources", spec.child_maximum.emplace());
    }
    ReadMasterShare(section, "maxAMShare", allotment);
    if (field_ != nullptr && spec.is_parent) Reject("only a leaf queue can have one");
    capped_ += allotment.master_share ? 1 : 0;
  }

  QueueSpec::Pointer ReadQueue(const Section& section, const std::string& path,
                               const QueueSpec& parent) {
    QueueSpec spec = allocations_.ChildOf(parent, section.is_parent);
    spec.name = section.name;
    if (path == "root") spec.submitters = spec.administrators = AccessList("*");
    ReadShare(section, spec);
    ReadCount(section, "maxRunningApps", spec.max_running);
    ReadOrdering(section, "schedulingPolicy", spec);
    ReadAccess(section, "aclSubmitApps", spec.submitters);
    ReadAccess(section, "aclAdministerApps", spec.administrators);
    ReadAmounts(section, "maxContainerAllocation", [&](const Limit<Quota>& largest) {
      spec.largest_container = {largest.value.Of(rules_.sizing.maximum, Resources::kUnlimited),
                                largest.setting};
    });
    ReadPreemption(
        section,
        {"minSharePreemptionTimeout", "fairSharePreemptionTimeout", "fairSharePreemptionThreshold"},
        spec.preemption);
    Read(section, "allowPreemptionFrom", BoolKey::Parse,
         [&](const Limit<bool>& allowed) { spec.preemption.may_lose &= allowed.value; });
    spec.preemption.within = spec.preemption.may_lose && spec.ordering == Ordering::kFair;
    for (const Section& child : section.queues) {
      spec.children.push_back(ReadQueue(child, path + "." + child.name, spec));
    }
    return std::make_shared<QueueSpec>(std::move(spec));
  }

  SettingsReader& reader_;
  const ResourceTypes& types_;
  Rules& rules_;
  Allocations allocations_;
  const XmlElement* field_ = nullptr;  // The one last looked for.
  int queues_ = 0;
  int capped_ = 0;
};

}  // namespace

QueueSpec Allocations::ChildOf(const QueueSpec& parent, bool is_parent) const {
  QueueSpec spec = defaults;
  spec.is_parent = is_parent;
  if (is_parent) spec.allotments[""].master_share.reset();
  spec.largest_container = parent.largest_container;
  spec.preemption = parent.preemption;
  return spec;
}

Allocations Allocations::Read(SettingsReader& reader, const ResourceTypes& types, Rules& rules) {
  Result<XmlElement> document = XmlElement{.name = "allocations"};
  if (!rules.file.empty()) document = ReadXmlFile(rules.file);
  if (document.ok() && document->name != "allocations") {
    document =
        Error(Code::kInvalid, "{}: the outer element must be <allocations>", document->origin);
  }
  if (!document.ok()) {
    reader.AddError(document.status().message());
    document = XmlElement();
  }
  return Parser(reader, types, rules).Parse(*document);
}

}  // namespace heddle::scheduler
