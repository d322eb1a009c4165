// The output of `heddle app list --json`: a ListResponse of proto/heddle/api.proto.

#include <algorithm>
#include <limits>
#include <map>
#include <optional>

#include <absl/time/time.h>

#include "common/text.h"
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

struct Application {
  Job job;
  Duration launched{};
  std::string parent_id;
};

// What follows `prefix` in one of an application's tags.
std::optional<std::string> TagOf(Fields& fields, std::string_view prefix) {
  for (const Value& tag : fields.List("tags")) {
    if (tag.text.starts_with(prefix)) return tag.text.substr(prefix.size());
  }
  return std::nullopt;
}

// From a tag such as heddle.gang=4x2048:1. Tasks beyond that count were members' replacements.
void NoteGang(std::string_view tag, Job& job) {
  const int64_t members = ParseInt(tag.substr(0, tag.find('x'))).value_or(0);
  if (members < 1 || job.stages.size() != 1) return;
  job.model = Job::Model::kGang;
  job.stages[0].count = static_cast<int>(std::min<int64_t>(members, job.stages[0].count));
}

void Adopt(Application& parent, Job child) {
  Job& launcher = parent.job;
  launcher.model = Job::Model::kLauncher;
  launcher.startup = std::clamp(child.submit_at - parent.launched, Duration(), launcher.startup);
  launcher.children.push_back(std::move(child));
}

class HistoryReader : public TraceReader {
 public:
  explicit HistoryReader(const Context& context) : context_(context) {}

  Status Read(const Source& source, Draft&) override {
    return ForEachJsonObject(source, [&](const Value& object) -> Status {
      Fields fields(object);
      fields.Require("applications");
      for (const Value& entry : fields.List("applications")) {
        RETURN_IF_ERROR(ReadApplication(entry));
      }
      return fields.status();
    });
  }

  Status Finish(Draft& draft) override {
    std::vector<Job*> jobs;
    for (auto& [id, each] : applications_) {
      const auto parent = applications_.find(each.parent_id);
      if (parent != applications_.end() && parent->second.job.stages.empty() &&
          parent->second.parent_id.empty()) {
        Adopt(parent->second, std::move(each.job));
      } else {
        jobs.push_back(&each.job);
      }
    }
    for (Job* job : jobs) RETURN_IF_ERROR(draft.AddJob(std::move(*job)));
    return {};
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

  Status ReadApplication(const Value& entry) {
    constexpr double kMaxInt = std::numeric_limits<int>::max();
    Fields fields(entry);
    // The times for which containers were held include the waits for an earlier stage, and for the
    // AM's next call.
    Job job{.slow_start = 1};
    job.poll = std::chrono::milliseconds(100);
    std::string id;
    std::optional<Duration> launched;
    std::optional<Duration> finished;
    fields.Require("id");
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
    fields.Read("wind_down", Scale::Seconds(), job.wind_down);
    ReadSize(fields, "master_size", job.master);
    std::vector<Group> groups;
    for (const Value& group : fields.List("tasks")) {
      ASSIGN_OR_RETURN(groups.emplace_back(), ReadGroup(group));
    }
    if (id.empty()) fields.Forbid("id", "it is empty");
    RETURN_IF_ERROR(fields.status());

    if (!finished || (!launched && groups.empty())) {
      context_.doubts.Add(entry.Where(),
                          "an application that never ran, or has not ended, is left out");
      return {};
    }
    if (!fields.Find("master_size")) {
      context_.doubts.Add(entry.Where(), "a master that ran outside the cluster runs inside it");
    }
    std::ranges::stable_sort(groups, {}, &Group::first_granted);
    for (Group& group : groups) job.stages.push_back(std::move(group.stage));
    if (groups.empty()) job.startup = std::clamp(*finished - *launched, Duration(), kMaxTime);
    if (const auto gang = TagOf(fields, "heddle.gang=")) NoteGang(*gang, job);
    job.declared = TagOf(fields, "heddle.gang=") || TagOf(fields, "heddle.launcher=");
    applications_[id] = {std::move(job), launched.value_or(Duration()),
                         TagOf(fields, "heddle.parent=").value_or("")};
    return {};
  }

  const Context& context_;
  std::map<std::string, Application> applications_;  // By id, since two exports may overlap.
};

}  // namespace

std::unique_ptr<TraceReader> MakeHistoryReader(Fields&, const Context& context) {
  return std::make_unique<HistoryReader>(context);
}

}  // namespace heddle::simulator
