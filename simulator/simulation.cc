#include "simulator/simulation.h"

#include <algorithm>
#include <deque>

#include "simulator/master.h"
#include "simulator/sampler.h"
#include "simulator/submission.h"

namespace heddle::simulator {
namespace {

using Kind = Event::Kind;
namespace effect = cluster::effect;

// With nothing on its way, the core's own timers get this long to move something. Its longest
// patience is shorter.
constexpr std::chrono::hours kHopeless{48};
constexpr std::chrono::seconds kShownOfJam{10};

// Simulated nodes and AMs send no heartbeats. Outages are timed by the simulation.
cluster::Settings WithoutExpiry(cluster::Settings settings) {
  settings.master_expiry = settings.node_expiry = std::chrono::years(1000);
  return settings;
}

class Simulation : private Master::World {
 public:
  Simulation(const cluster::Settings& settings, const Workload& workload, uint64_t seed,
             const Hooks& hooks)
      : settings_(settings),
        workload_(workload),
        seed_(seed),
        hooks_(hooks),
        cluster_(WithoutExpiry(settings), Time()) {}

  Result<Outcome> Run() {
    RETURN_IF_ERROR(AddNodes());
    for (const Job& job : workload_.jobs) {
      agenda_.Add({Time(job.submit_at), Kind::kSubmit, AddJob(job, std::nullopt)});
    }
    while (!by_id_.empty() || runs_left_ > 0) {
      const Time deadline = std::max(cluster_.next_deadline(), agenda_.now());
      const Time next = std::min(agenda_.next(), deadline);
      if (!agenda_.has_prospects() && next > LastNews() + kHopeless) break;
      if (next > agenda_.now() || next == deadline) MoveTo(next);
      if (next < deadline) Handle(agenda_.Pop());
      Settle();
    }
    return Conclude();
  }

 private:
  struct JobRun {
    const Job* job = nullptr;
    std::optional<int> parent;
    std::vector<int> children;
    std::optional<ApplicationId> id;  // While the cluster has it.
    std::unique_ptr<Master> master;
    bool is_submitted = false;
    bool waits = false;
    JobResult result;
  };

  Status AddNodes() {
    for (const NodeGroup& group : workload_.nodes) {
      for (int i = 0; i < group.count; ++i) {
        const NodeId id{fmt::format("node{}", nodes_.size()), 1};
        nodes_.push_back({id, "", group.rack, group.label, group.capacity});
        RETURN_IF_ERROR(cluster_.nodes().Join(nodes_.back()));
      }
    }
    for (int index = 0; const Outage& outage : workload_.outages) {
      if (outage.node < 0 || outage.node >= std::ssize(nodes_)) {
        return Error(Code::kInvalid, "An outage names node {}, but there are {}, counted from 0",
                     outage.node, nodes_.size());
      }
      agenda_.Add({Time(outage.at), Kind::kNodeFails, index++});
    }
    return {};
  }

  int AddJob(const Job& job, std::optional<int> parent) {
    const int index = static_cast<int>(runs_.size());
    runs_.push_back({.job = &job, .parent = parent});
    runs_left_ += parent ? 0 : 1;
    for (const Job& child : job.children) runs_[index].children.push_back(AddJob(child, index));
    return index;
  }

  void MoveTo(Time time) {
    // The wait for a verdict on a deadlock would dwarf the run.
    const Time limit = LastNews() + std::max<Duration>(Since(LastNews()) / 10, kShownOfJam);
    const Time shown = agenda_.has_prospects() ? time : std::min(time, limit);
    sampler_.Record(Since(shown), cluster_.state().scheduler, waiting_);
    agenda_.MoveTo(time);
    cluster_.Advance(time);
  }

  Time LastNews() const { return std::max(last_progress_, last_submission_); }
  static Duration Since(Time time) { return time.time_since_epoch(); }

  void Handle(const Event& event) {
    if (event.kind == Kind::kSubmit) return Submit(event.subject);
    if (event.kind > Kind::kSubmit) return HandleOutage(event);
    JobRun& run = runs_[event.subject];
    if (run.master) run.master->Handle(event);
    if (event.kind == Kind::kExit && !run.id) SetMaster(run, nullptr, false);
  }

  void HandleOutage(const Event& event) {
    const Outage& outage = workload_.outages[event.subject];
    const cluster::NodeInventory& node = nodes_[outage.node];
    if (event.kind == Kind::kNodeLost) return cluster_.nodes().Leave(node.id);
    if (event.kind == Kind::kNodeReturns) {
      down_.erase(down_.find(node.id));
      if (IsUp(node.id)) std::ignore = cluster_.nodes().Join(node);  // It has joined before.
      return;
    }
    down_.insert(node.id);
    cluster_.nodes().SetReachable(node.id, false);
    for (const auto& [id, index] : by_id_) {
      if (Master* master = runs_[index].master.get()) master->OnNodeFailed(node.id);
    }
    if (outage.lasts) agenda_.Add({event.at + *outage.lasts, Kind::kNodeReturns, event.subject});
    if (outage.lasts.value_or(Duration::max()) > settings_.node_expiry) {
      agenda_.Add({event.at + settings_.node_expiry, Kind::kNodeLost, event.subject});
    }
  }

  void Submit(int index) {
    JobRun& run = runs_[index];
    const Job& job = *run.job;
    if (!std::exchange(run.is_submitted, true)) {
      order_.push_back(index);
      runs_left_ -= run.parent ? 0 : 1;
      run.result = {job.name, job.user, job.queue};
      run.result.submitted = Since(last_submission_ = agenda_.now());
      run.result.alone = TimeAlone(job);
    }
    cluster::Submission submission =
        SubmissionOf(job, run.parent ? runs_[*run.parent].id : std::nullopt, settings_.types);
    const ApplicationId id = submission.id = cluster_.applications().NewId();
    if (const Status refusal = cluster_.applications().Submit(std::move(submission));
        !refusal.ok()) {
      return End(run, JobResult::End::kRefused, refusal.message());
    }
    run.result.end = JobResult::End::kUnfinished;
    run.result.ended.reset();
    run.result.queue = cluster_.state().applications.at(id).queue;
    by_id_[*(run.id = id)] = index;
  }

  void End(JobRun& run, JobResult::End end, const std::string& why) {
    run.result.end = end;
    run.result.why = why;
    run.result.ended = Since(last_progress_ = agenda_.now());
    if (run.parent && runs_[*run.parent].master) runs_[*run.parent].master->Wake();
    if (hooks_.progress) {
      hooks_.progress(
          std::min(1.0, static_cast<double>(++ended_) / static_cast<double>(runs_.size())));
    }
  }

  void Settle() {
    for (const cluster::Effect& each : cluster_.Settle()) {
      if (const auto* wake = std::get_if<effect::WakeMaster>(&each)) {
        if (JobRun* run = Find(wake->attempt.application); run != nullptr && run->master) {
          run->master->Wake();
        }
      } else if (const auto* start = std::get_if<effect::StartContainer>(&each)) {
        StartMaster(start->container);
      } else if (const auto* change = std::get_if<effect::ApplicationChanged>(&each)) {
        OnChanged(*change);
      } else if (const auto* standstill = std::get_if<effect::Standstill>(&each)) {
        outcome_.jams.push_back({Since(agenda_.now()), standstill->text, standstill->broken});
      }
    }
    if (hooks_.inspect) hooks_.inspect(cluster_);
  }

  JobRun* Find(const ApplicationId& id) {
    const auto found = by_id_.find(id);
    return found == by_id_.end() ? nullptr : &runs_[found->second];
  }

  void SetMaster(JobRun& run, std::unique_ptr<Master> master, bool waits) {
    if (run.master) outcome_.containers += run.master->containers();
    run.master = std::move(master);
    waiting_ += static_cast<int>(waits) - static_cast<int>(std::exchange(run.waits, waits));
  }

  void StartMaster(const cluster::ContainerInfo& container) {
    const int index = by_id_.at(container.id.application());
    JobRun& run = runs_[index];
    World& world = *this;
    SetMaster(run,
              std::make_unique<Master>(*run.job, index, seed_, container, cluster_, agenda_, world),
              false);
    ++run.result.attempts;
    if (!run.result.started) run.result.started = Since(last_progress_ = agenda_.now());
  }

  void OnChanged(const effect::ApplicationChanged& change) {
    JobRun& run = runs_[by_id_.at(change.application)];
    if (change.state == cluster::ApplicationState::kAccepted) SetMaster(run, nullptr, true);
    if (!HasEnded(change.state)) return;
    // An AM that has given its verdict has yet to exit.
    const bool by_master = change.state == cluster::ApplicationState::kFinished;
    if (!by_master) SetMaster(run, nullptr, false);
    by_id_.erase(change.application);
    run.id.reset();
    const bool succeeded = by_master && change.diagnostics.empty();
    End(run, succeeded ? JobResult::End::kFinished : JobResult::End::kFailed, change.diagnostics);
  }

  Outcome Conclude() {
    for (const int index : order_) {
      JobRun& run = runs_[index];
      SetMaster(run, nullptr, false);
      if (run.id) run.result.why = cluster_.reports().OfApplication(*run.id)->diagnostics;
      outcome_.jobs.push_back(std::move(run.result));
    }
    outcome_.samples = sampler_.Samples();
    outcome_.last_progress = Since(last_progress_);
    outcome_.deadlocked = !by_id_.empty();
    return std::move(outcome_);
  }

  // A launcher that runs again submits those that have not finished.
  void SubmitChildren(int job) override {
    for (const int child : runs_[job].children) {
      if (!runs_[child].id && runs_[child].result.end != JobResult::End::kFinished) Submit(child);
    }
  }
  bool ChildrenHaveEnded(int job) const override {
    return std::ranges::none_of(runs_[job].children,
                                [this](int child) { return runs_[child].id.has_value(); });
  }
  bool IsUp(const NodeId& node) const override { return !down_.contains(node); }
  void NoteTaskEnded() override { last_progress_ = agenda_.now(); }

  const cluster::Settings& settings_;
  const Workload& workload_;
  const uint64_t seed_;
  const Hooks& hooks_;

  cluster::Cluster cluster_;
  Agenda agenda_;
  Sampler sampler_;
  std::vector<cluster::NodeInventory> nodes_;
  std::multiset<NodeId> down_;
  std::deque<JobRun> runs_;
  std::vector<int> order_;  // Of first submissions.
  absl::flat_hash_map<ApplicationId, int> by_id_;
  int runs_left_ = 0;  // To be submitted, besides children.
  int waiting_ = 0;
  int64_t ended_ = 0;
  Time last_progress_;
  Time last_submission_;
  Outcome outcome_;
};

}  // namespace

Result<Outcome> Simulate(const cluster::Settings& settings, const Workload& workload, uint64_t seed,
                         const Hooks& hooks) {
  return Simulation(settings, workload, seed, hooks).Run();
}

}  // namespace heddle::simulator
