#include "cluster/jams.h"

#include <algorithm>

#include "scheduler/keys.h"

namespace heddle::cluster {
namespace {

constexpr std::chrono::seconds kReviewInterval{1};
constexpr std::chrono::seconds kLongestInterval{30};
// A review looks at each application, in about a microsecond.
constexpr size_t kAppsPerMsOfInterval = 4;
constexpr std::chrono::seconds kFirstBackOff{10};
constexpr int kMaxDoublings = 8;
// If that many have not helped, another application is the obstacle.
constexpr int kRequeuesInARow = 3;
// Past this, requeuing has plainly not helped.
constexpr int kMaxRequeues = 20;

Application& OwnerOf(const scheduler::App& app) { return *static_cast<Application*>(app.owner); }

// With one attempt, the user has said that doing anything twice is not safe.
bool MayRunAgain(const Application& application) {
  const Submission& submission = application.submission;
  return !submission.unmanaged && (submission.max_attempts > 1 || !application.has_done_work);
}

// A launcher's next attempt submits its children again.
bool MayFamilyRunAgain(const scheduler::App& app) {
  return MayRunAgain(OwnerOf(app)) &&
         std::ranges::all_of(app.children,
                             [](const scheduler::App* child) { return MayFamilyRunAgain(*child); });
}

}  // namespace

Time Jams::next_deadline() const {
  const bool may_stand_still =
      state_.scheduler.anyone_waits() || !state_.standstill.members.empty();
  return std::min(may_stand_still ? review_at_ : kNever,
                  state_.alarms.empty() ? kNever : state_.alarms.begin()->first);
}

void Jams::Expire() {
  while (!state_.alarms.empty() && state_.alarms.begin()->first <= state_.now) {
    Application& application = state_.applications.at(state_.alarms.begin()->second);
    state_.SetAlarm(application, kNever);
    OnAlarm(application);
  }
  if (next_deadline() <= state_.now) Review();
}

void Jams::OnAlarm(Application& application) {
  const bool is_unmanaged = application.submission.unmanaged;
  if (!is_unmanaged && application.attempt().state != AttemptState::kScheduled)
    return OnGangLate(application);
  if (application.requeues > 0) return life_cycle_.AskForMaster(application);
  const scheduler::App& claim = *application.claim;
  const std::optional<scheduler::WaitReason> reason = state_.scheduler.Why(claim);
  // One whose AM runs elsewhere is late if it waits for its first container.
  if (is_unmanaged && (!reason || !claim.record.ended.empty() || !application.Containers().empty()))
    return;
  life_cycle_.Kill(application,
                   fmt::format("Application {} did not start within its deadline of {:g} s. {}",
                               application.id(), Seconds(*application.start_within),
                               reason ? reason->Describe(state_.settings.types) : ""));
}

void Jams::OnGangLate(Application& application) {
  const int size = application.claim->profile.gang->count;
  const int64_t started = application.attempt().tasks_started;
  if (started >= size || HasEnded(application.state)) return;
  const std::string why = fmt::format(
      "Only {} of the gang's {} tasks had started {:g} s after its AM, which is the limit that {} "
      "sets.",
      started, size, Seconds(state_.settings.gang_timeout), keys::kGangTimeout.name);
  const int tries = ++application.late_gangs;
  if (!MayRunAgain(application)) {
    life_cycle_.Fail(application, why + " It allows one attempt, so it is not run again.");
  } else if (tries > state_.settings.gang_retries) {
    life_cycle_.Fail(application, fmt::format("{} It was tried {} times.", why, tries));
  } else {
    Requeue(application, why, kFirstBackOff * (1 << std::min(tries - 1, kMaxDoublings)));
  }
}

void Jams::Review() {
  review_at_ = state_.now + kReviewInterval +
               Duration(state_.live_applications.size() / kAppsPerMsOfInterval);
  const std::optional<admission::Standstill> standstill =
      admission::FindStandstill(state_.scheduler, state_.now, state_.settings.suspect_after);
  Application* victim = standstill ? ChooseToRequeue(*standstill) : nullptr;
  if (victim == nullptr) {
    Report(standstill ? &*standstill : nullptr);
    // One that has stood long is unlikely to end in the next second.
    if (standstill)
      review_at_ +=
          std::min<Duration>((state_.now - state_.standstill.since) / 10, kLongestInterval);
    return;
  }

  const std::string text = standstill->Describe(state_.settings.types);
  state_.effects.emplace_back(
      effect::Standstill{fmt::format("{} {} is requeued.", text, victim->id()), true});
  scheduler::App& claim = *victim->claim;
  // It was waiting for all of them, and will do so again.
  if (const auto& member =
          *std::ranges::find(standstill->members, &claim, &admission::Standstill::Member::app);
      member.may_be_working) {
    scheduler::Scheduler::TakeForGang(claim);
  }
  Requeue(*victim, text, {});
  Report(nullptr);
  review_at_ = state_.now + Duration(1);  // It may take another.
}

Application* Jams::ChooseToRequeue(const admission::Standstill& standstill) const {
  const Settings& settings = state_.settings;
  // Tasks may be at work on a node that has yet to report.
  if (!settings.admission.breaks_standstills || !state_.awaited_nodes.empty() ||
      (!standstill.is_certain() && !settings.requeue_working))
    return nullptr;
  const auto loss = [this](const Application& application) {
    const scheduler::App& app = *application.claim;
    return std::tuple(
        application.requeues / kRequeuesInARow, app.priority, application.has_done_work,
        application.has_done_work ? application.usage.Total(state_.now).memory_mb() : 0,
        -app.sequence);
  };
  Application* least = nullptr;
  for (const auto& [app, may_be_working, requeue_helps] : standstill.members) {
    Application& application = OwnerOf(*app);
    if (!requeue_helps || !MayFamilyRunAgain(*app) || application.requeues >= kMaxRequeues)
      continue;
    if (least == nullptr || loss(application) < loss(*least)) least = &application;
  }
  return least;
}

void Jams::Requeue(Application& application, const std::string& why, Duration delay) {
  scheduler::App& claim = *application.claim;
  // Its next attempt will submit them again, and admission now knows what they need.
  for (const scheduler::App* child : std::vector(claim.children)) {
    const scheduler::ChildNeed need = admission::NeedOfChild(*child);
    std::vector<scheduler::ChildNeed>& known = claim.profile.child_needs;
    if (std::ranges::count(known, need) == 0) known.push_back(need);
    life_cycle_.Kill(OwnerOf(*child),
                     fmt::format("Its launcher {} was requeued. {}", application.id(), why));
  }
  life_cycle_.Requeue(application, why, delay);
}

void Jams::Report(const admission::Standstill* standstill) {
  State::Standstill found;
  if (standstill != nullptr) {
    found.text = standstill->Describe(state_.settings.types);
    for (const auto& member : standstill->members) found.members.insert(member.app->id);
  }
  found.since = state_.standstill.since;
  if (!found.members.empty() && found.members != state_.standstill.members) {
    found.since = state_.now;
    state_.effects.emplace_back(effect::Standstill{found.text});
  }
  state_.standstill = std::move(found);
}

}  // namespace heddle::cluster
