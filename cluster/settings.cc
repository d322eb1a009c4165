#include "cluster/settings.h"

#include <algorithm>

#include "cluster/labels.h"
#include "common/account.h"
#include "common/text.h"
#include "scheduler/keys.h"

namespace heddle::cluster {
namespace {

AccessSettings ReadAccess(SettingsReader& reader) {
  const std::string text = reader.FindUntrimmed(keys::kAdministrators.name).value_or("");
  if (const auto doubt = scheduler::AccessList::Doubt(text)) {
    reader.Warn(keys::kAdministrators.name, *doubt);
  }
  return {reader.Get(keys::kAclsEnabled), scheduler::AccessList(text), Account::Self().name};
}

scheduler::NodeChoice ReadNodeChoice(SettingsReader& reader) {
  const std::string name = ToLower(reader.Get(keys::kNodeChoice));
  if (name == "pack") return scheduler::NodeChoice::kPack;
  if (name != "spread") reader.Reject(keys::kNodeChoice.name, "it must be spread or pack");
  return scheduler::NodeChoice::kSpread;
}

std::vector<Label> ReadLabels(SettingsReader& reader) {
  std::vector<Label> labels;
  for (const std::string& text : reader.Get(keys::kLabels)) {
    const size_t bracket = std::min(text.find('('), text.size());
    const std::string option = ToLower(text.substr(bracket));
    labels.push_back({std::string(Trim(text.substr(0, bracket))), option != "(exclusive=false)"});
    Status status = Labels::CheckName(labels.back().name);
    if (!option.empty() && option != "(exclusive=true)" && labels.back().exclusive) {
      status = Error(Code::kInvalid, "'{}' is not like gpu or gpu(exclusive=false)", text);
    }
    if (!status.ok()) reader.Reject(keys::kLabels.name, status.message());
  }
  if (labels.size() > Labels::kMaxLabels) {
    reader.Reject(keys::kLabels.name, fmt::format("there may be {} labels", Labels::kMaxLabels));
  }
  if (!labels.empty() && !reader.Get(keys::kLabelsEnabled)) {
    reader.Reject(keys::kLabels.name, fmt::format("it needs {}=true", keys::kLabelsEnabled.name));
  }
  return labels;
}

StartDeadlines ReadStartDeadlines(SettingsReader& reader) {
  StartDeadlines deadlines;
  for (const std::string& text : reader.Get(keys::kStartWithin)) {
    const std::vector<std::string> parts = Split(text, '=');
    if (parts.size() == 2 && (parts[0] == "root" || parts[0].starts_with("root."))) {
      deadlines[parts[0]] = reader.Check(keys::kStartWithin.name, ParseStartWithin(parts[1]));
    } else {
      reader.Reject(keys::kStartWithin.name, fmt::format("'{}' is not like root.adhoc=60s", text));
    }
  }
  return deadlines;
}

template <typename Test>
bool AnyQueue(const scheduler::QueueSpec& queue, const Test& test) {
  return test(queue) || std::ranges::any_of(queue.children, [&](const auto& child) {
           return AnyQueue(*child, test);
         });
}

// Of what the queues' file says in vain, because another setting switches it off.
void WarnOfIdleSettings(const Settings& settings, SettingsReader& reader) {
  using scheduler::QueueSpec;
  const scheduler::Rules& rules = settings.policy->rules();
  const QueueSpec& root = *rules.root;
  const auto warn_if = [&](const auto& test, std::string_view what, std::string_view why) {
    if (!AnyQueue(root, test)) return;
    reader.AddWarning(fmt::format("{}: {} have no effect, as {}", rules.file.string(), what, why));
  };
  const auto is_off = [](const Key& key) { return fmt::format("{} is not true", key.name); };
  const auto names_submitters = [](const QueueSpec& queue) {
    return queue.submitters.names_anyone();
  };
  if (!settings.access.enabled && !rules.always_checks_submit) {
    warn_if(names_submitters, "the lists of who may submit", is_off(keys::kAclsEnabled));
  } else if (root.submitters.allows_everyone() || root.administrators.allows_everyone()) {
    warn_if(names_submitters, "the lists of who may submit",
            "the root lets everyone submit or administer. Set both of its lists to one space");
  }
  if (!settings.access.enabled) {
    warn_if([](const QueueSpec& queue) { return queue.administrators.names_anyone(); },
            "the lists of who may kill and move", is_off(keys::kAclsEnabled));
  }
  if (!settings.labels_enabled) {
    warn_if([](const QueueSpec& queue) { return queue.allotments.size() > 1; },
            "the capacities of labels", is_off(keys::kLabelsEnabled));
  }
  if (!rules.preemption.enabled) {
    const auto has_timeout = [](const QueueSpec& queue) {
      return !queue.user_limits &&
             (queue.preemption.share_patience || queue.preemption.guarantee_patience);
    };
    warn_if(has_timeout, "the preemption timeouts", is_off(keys::kFairPreemption));
  }
}

}  // namespace

// Any key with the same unit and bounds would do.
Result<Duration> ParseStartWithin(std::string_view text) {
  return ParseDuration(text, std::chrono::seconds(1), Duration(1));
}

Settings Settings::Read(SettingsReader& reader) {
  Settings settings{
      .types = ResourceTypes::Read(reader),
      .access = ReadAccess(reader),
      .start_deadlines = ReadStartDeadlines(reader),
      .admission = admission::ReadPolicy(reader),
      .node_choice = ReadNodeChoice(reader),
      .labels_enabled = reader.Get(keys::kLabelsEnabled),
      .labels = ReadLabels(reader),
      .master_label = reader.Get(keys::kMasterLabel),
      .max_priority = reader.Get(keys::kMaxPriority),
      .default_max_attempts = reader.Get(keys::kMaxAttempts),
      .global_max_attempts = reader.Get(keys::kGlobalMaxAttempts),
      .max_active_applications = reader.Get(keys::kMaxActiveApplications),
      .max_completed_applications = reader.Get(keys::kMaxCompletedApplications),
      .master_expiry = reader.Get(keys::kMasterExpiry),
      .node_expiry = reader.Get(keys::kNodeExpiry),
      .grant_expiry = reader.Get(keys::kGrantExpiry),
      .report_wait = reader.Get(keys::kReportWait),
      .gang_timeout = reader.Get(keys::kGangTimeout),
      .gang_retries = reader.Get(keys::kGangRetries),
      .suspect_after = reader.Get(keys::kSuspectAfter),
      .requeue_working = reader.Get(keys::kRequeueWorking),
  };
  settings.policy = scheduler::ReadPolicy(reader, settings.types);
  WarnOfIdleSettings(settings, reader);
  return settings;
}

}  // namespace heddle::cluster
