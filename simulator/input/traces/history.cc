// The output of `heddle app list --all --json`: a ListResponse of proto/heddle/api.proto.

#include <algorithm>
#include <limits>
#include <optional>
#include <set>

#include <absl/time/time.h>

#include "simulator/input/traces/reader.h"

namespace heddle::simulator {
namespace {

// Since 1970.
Result<Duration> TimestampOf(const Value& value) {
  ASSIGN_OR_RETURN(const std::string text, TextOf(value));
  absl::Time time;
  const bool parsed = absl::ParseTime(absl::RFC3339_full, text, &time, nullptr);
  const Duration since(absl::ToUnixMillis(time));
  if (parsed && since >= Duration() && since <= std::chrono::years(1000)) return since;
  return value.Fault(fmt::format("'{}' is not a time such as 2025-01-31T09:30:00Z", text));
}

struct Group {
  Duration first_granted{};
  Stage stage;
};

class HistoryReader : public TraceReader {
 public:
  explicit HistoryReader(const Context& context) : context_(context) {}

  Status Read(const Source& source, Draft& draft) override {
    return ForEachJsonObject(source, [&](const Value& object) -> Status {
      Fields fields(object);
      fields.Require("applications");
      for (const Value& entry : fields.List("applications")) {
        RETURN_IF_ERROR(ReadApplication(entry, draft));
      }
      return fields.status();
    });
  }

 private:
  void ReadSize(Fields& owner, std::string_view key, Resources& size) const {
    const Value* table = owner.Find(key);
    if (table == nullptr) return;
    Fields fields(*table);
    const Scale amount = Scale::Whole(0, ResourceTypes::kMaxAmount);
    fields.Read("memory_mb", amount, size[0]);
    fields.Read("vcores", amount, size[1]);
    owner.Check(fields.status());
    if (const Value* other = fields.Find("other")) {
      Fields amounts(*other);
      amounts.ReadAmounts("", context_.types, size);
      owner.Check(FinishAmounts(amounts));
    }
  }

  Result<Group> ReadGroup(const Value& entry) const {
    Fields fields(entry);
    Group group;
    Stage& stage = group.stage;
    double deviation_ms = 0;
    for (const char* key : {"size", "count", "mean"}) fields.Require(key);
    ReadSize(fields, "size", stage.size);
    fields.Read("count", Scale::Whole(1, kMaxTasksInStage), stage.count);
    fields.Read("mean", Scale::Seconds(), stage.mean);
    fields.Read("deviation", Scale::Seconds(), deviation_ms);
    fields.Read("first_granted", Scale::Seconds(), group.first_granted);
    RETURN_IF_ERROR(fields.status());
    if (stage.mean > Duration())
      stage.spread = deviation_ms / static_cast<double>(stage.mean.count());
    return group;
  }

  Status ReadApplication(const Value& entry, Draft& draft) {
    constexpr double kMaxInt = std::numeric_limits<int>::max();
    Fields fields(entry);
    // The times for which containers were held include any wait for an earlier stage.
    Job job{.slow_start = 1};
    std::string id;
    std::optional<Duration> launched;
    std::optional<Duration> finished;
    fields.Require("submit_time");
    fields.Read("id", id);
    fields.Read("name", job.name);
    fields.Read("user", job.user);
    fields.Read("queue", job.queue);
    fields.Read("priority", Scale::Whole(-kMaxInt - 1, kMaxInt), job.priority);
    fields.ReadWith("submit_time", TimestampOf, job.submit_at);
    fields.ReadWith("launch_time", TimestampOf, launched);
    fields.ReadWith("finish_time", TimestampOf, finished);
    fields.Read("startup", Scale::Seconds(), job.startup);
    ReadSize(fields, "master_size", job.master);
    std::vector<Group> groups;
    for (const Value& group : fields.List("tasks")) {
      ASSIGN_OR_RETURN(groups.emplace_back(), ReadGroup(group));
    }
    RETURN_IF_ERROR(fields.status());

    if (!finished || (!launched && groups.empty())) {
      context_.doubts.Add(entry.Where(),
                          "an application that never ran, or has not ended, is left out");
      return {};
    }
    // Exports that are taken in turn overlap.
    if (!id.empty() && !seen_.insert(id).second) return {};
    if (!fields.Find("master_size")) {
      context_.doubts.Add(entry.Where(), "a master that ran outside the cluster runs inside it");
    }
    std::ranges::stable_sort(groups, {}, &Group::first_granted);
    for (Group& group : groups) job.stages.push_back(std::move(group.stage));
    if (groups.empty()) job.startup = std::clamp(*finished - *launched, Duration(), kMaxTime);
    return draft.AddJob(std::move(job)).In(entry.Where());
  }

  const Context& context_;
  std::set<std::string> seen_;
};

}  // namespace

std::unique_ptr<TraceReader> MakeHistoryReader(Fields&, const Context& context) {
  return std::make_unique<HistoryReader>(context);
}

}  // namespace heddle::simulator
