#include "scheduler/fair/fair_policy.h"

#include <limits>

#include <absl/strings/str_replace.h>

#include "common/keys.h"
#include "common/text.h"
#include "scheduler/fair/allocation_file.h"

namespace heddle::scheduler {
namespace {

constexpr std::string_view kDefaultQueue = "default";

class FairPolicy : public Policy {
 public:
  explicit FairPolicy(FairSettings settings) : settings_(std::move(settings)) {
    std::vector<QueueSpec>& queues = settings_.root.children;
    if (std::ranges::find(queues, kDefaultQueue, &QueueSpec::name) == queues.end()) {
      queues.push_back({.name = std::string(kDefaultQueue)});
    }
  }

  std::string_view name() const override { return "FairScheduler"; }
  const QueueSpec& queues() const override { return settings_.root; }

  Placement Place(std::string_view requested, std::string_view user) const override {
    const bool may_create = settings_.allow_undeclared_queues;
    requested = Trim(requested);
    if (!requested.empty() && requested != kDefaultQueue) {
      const bool is_path = requested == "root" || requested.starts_with("root.");
      return {fmt::format("{}{}", is_path ? "" : "root.", requested), may_create};
    }
    if (!settings_.user_as_default_queue) return {"root.default"};
    return {"root." + absl::StrReplaceAll(std::string(Trim(user)), {{".", "_dot_"}}), may_create};
  }

  Rank RankOf(const Queue& queue) const override {
    // A queue of weight 0 gets only what nobody else wants.
    const double weight = std::max(queue.weight, std::numeric_limits<float>::min() * 1.0);
    const auto used_mb = static_cast<double>(queue.used.memory_mb());
    return {(queue.weight > 0 ? used_mb : used_mb + 1) / weight, queue.sequence};
  }

  Rank RankOf(const App& app) const override {
    constexpr int64_t kSequenceRange = int64_t{1} << 32;
    return {static_cast<double>(app.used.memory_mb()),
            app.sequence - app.priority * kSequenceRange};
  }

  double Entitlement(const Queue& queue) const override {
    double total = 0;
    for (const auto& [name, sibling] : queue.parent->children) total += sibling->weight;
    return total > 0 ? queue.weight / total : 0;
  }

  Resources DefaultIncrement(const Resources& minimum) const override {
    return settings_.round_to_minimum ? minimum : Resources(1024, 1);
  }

 private:
  FairSettings settings_;
};

}  // namespace

FairSettings FairSettings::Read(SettingsReader& reader, const ResourceTypes& types) {
  FairSettings settings{.user_as_default_queue = reader.Get(keys::kUserAsDefaultQueue),
                        .allow_undeclared_queues = reader.Get(keys::kUndeclaredQueues)};
  const fs::path file = reader.config().folder() / reader.Get(keys::kFairFile);
  std::error_code error;
  if (fs::is_regular_file(file, error)) {
    ReadAllocationFile(file, types, reader, settings.root);
  } else if (reader.config().Find(keys::kFairFile.name) != nullptr) {
    reader.Warn(keys::kFairFile.name, file.string() + " is no file, so no queue is declared");
  }
  return settings;
}

std::shared_ptr<const Policy> MakeFairPolicy(FairSettings settings) {
  return std::make_shared<FairPolicy>(std::move(settings));
}

}  // namespace heddle::scheduler
