#include "simulator/master.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace heddle::simulator {
namespace {

using Kind = Event::Kind;

// SplitMix64's step, so that a task's run time depends only on which task it is.
uint64_t Scramble(uint64_t value) {
  value += 0x9e3779b97f4a7c15;
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

double StandardNormal(uint64_t bits) {
  const double radius = (static_cast<double>(bits >> 32) + 0.5) * 0x1p-32;
  const double turn = static_cast<double>(bits & 0xffffffff) * 0x1p-32;
  return std::sqrt(-2 * std::log(radius)) * std::cos(2 * std::numbers::pi * turn);
}

Duration LogNormal(const Stage& stage, double normal) {
  const double variance = std::log1p(stage.spread * stage.spread);
  return std::chrono::round<Duration>(stage.mean *
                                      std::exp(std::sqrt(variance) * normal - variance / 2));
}

std::unique_ptr<Model> MakeModel(const Job& job, Actions& actions) {
  constexpr std::array kMakers = {MakeMapReduce, MakeSpark, MakeGang, MakeLauncher};
  return kMakers.at(static_cast<size_t>(job.model))(job, actions);
}

}  // namespace

Master::Master(const Job& job, int index, uint64_t seed, cluster::ContainerInfo container,
               cluster::Cluster& cluster, Agenda& agenda, World& world)
    : job_(job),
      index_(index),
      seed_(Scramble(Scramble(seed) + index)),
      container_(std::move(container)),
      cluster_(cluster),
      agenda_(agenda),
      world_(world),
      asked_(job.stages.size()) {
  Schedule(Kind::kPoll, job.startup);
}

Duration Master::RunTime(int stage, int task) const {
  const Stage& tasks = job_.stages[stage];
  if (!tasks.durations.empty()) return tasks.durations[task];
  if (tasks.spread == 0) return tasks.mean;
  return LogNormal(tasks, StandardNormal(Scramble(Scramble(seed_ + stage) + task)));
}

int64_t Master::Schedule(Kind kind, Duration delay, int64_t container) {
  return agenda_.Add({agenda_.now() + delay, kind, index_, attempt().number, container});
}

void Master::Work(Slot& slot, Duration time) {
  if (world_.IsUp(*slot.node)) slot.work = Schedule(Kind::kWorkDone, time, slot.number);
}

void Master::Exit(Slot& slot) {
  cluster_.nodes().Report(*slot.node, {{attempt(), slot.number}, ContainerExit()});
  slots_.erase(int64_t{slot.number});
}

void Master::Release(Slot& slot) {
  releases_.push_back({attempt(), slot.number});
  slots_.erase(int64_t{slot.number});
}

void Master::Wake() {
  if (std::exchange(will_poll_, true)) return;
  const Duration interval = std::max(job_.poll, Duration(1));
  Schedule(Kind::kPoll, interval - (agenda_.now() - last_poll_) % interval);
}

void Master::OnNodeFailed(const NodeId& node) {
  is_dead_ = is_dead_ || *container_.node == node;
  for (auto& [number, slot] : slots_) {
    if (*slot.node == node) slot.work = 0;
  }
}

void Master::Handle(const Event& event) {
  if (is_dead_ || event.attempt != attempt().number) return;
  if (event.kind == Kind::kExit) {
    return cluster_.nodes().Report(*container_.node, {container_.id, ContainerExit()});
  }
  if (has_finished_) return;
  if (event.kind == Kind::kPoll) {
    Poll();
  } else if (const auto slot = slots_.find(event.container);
             slot != slots_.end() && slot->second.work == event.sequence) {
    world_.NoteTaskEnded();
    model_->OnDone(slot->second);
    Wake();
  }
  if (!has_finished_ && model_->IsDone()) Finish(cluster::FinalStatus::kSucceeded, "");
}

void Master::Poll() {
  if (model_ == nullptr) {
    std::ignore = cluster_.masters().Register(attempt(), {});  // Allocate() would fail too.
    model_ = MakeModel(job_, *this);
  }
  last_poll_ = agenda_.now();
  const auto reply =
      cluster_.masters().Allocate(attempt(), {.response_id = response_id_,
                                              .asks = TakeChangedAsks(),
                                              .releases = std::exchange(releases_, {})});
  if (!reply.ok()) return Finish(cluster::FinalStatus::kFailed, reply.status().message());
  Receive(**reply);

  bool is_restless = model_->OnAllocated((*reply)->headroom, last_poll_) || !releases_.empty();
  for (int stage = 0; stage < std::ssize(asked_); ++stage) {
    is_restless = is_restless || model_->Wanted(stage) != asked_[stage];
  }
  will_poll_ = false;
  if (is_restless || !cluster_.masters().AwaitNews(attempt(), response_id_)) Wake();
}

std::vector<cluster::Ask> Master::TakeChangedAsks() {
  std::vector<cluster::Ask> asks;
  for (int stage = 0; stage < std::ssize(asked_); ++stage) {
    const int wanted = model_->Wanted(stage);
    if (std::exchange(asked_[stage], wanted) == wanted) continue;
    // As in MapReduce, reducers go before maps.
    const int priority = static_cast<int>(asked_.size()) - stage;
    asks.push_back({.key = {priority}, .size = job_.stages[stage].size, .count = wanted});
  }
  return asks;
}

void Master::Receive(const cluster::Allocation& allocation) {
  response_id_ = allocation.response_id;
  for (const cluster::EndedContainer& ended : allocation.ended) {
    const auto slot = slots_.find(ended.id.number);
    if (slot == slots_.end()) continue;
    model_->OnLost(slot->second);
    slots_.erase(slot);
  }
  for (const cluster::GrantedContainer& granted : allocation.granted) {
    const int stage = static_cast<int>(asked_.size()) - granted.key.priority;
    // A grant that crossed with a new count is not in that count, which so has to be sent again.
    --asked_[stage];
    if (model_->Wanted(stage) == 0) {
      releases_.push_back(granted.id);
      continue;
    }
    ++containers_;
    cluster_.nodes().Report(*granted.node, {granted.id});
    model_->OnGranted(slots_[granted.id.number] = {granted.id.number, granted.node, stage});
  }
}

void Master::Finish(cluster::FinalStatus verdict, const std::string& why) {
  has_finished_ = true;
  std::ignore = cluster_.masters().Finish(attempt(), verdict, why, "");
  Schedule(Kind::kExit, job_.wind_down);
}

Duration TimeAlone(const Job& job) {
  Duration time{};
  for (const Job& child : job.children) time = std::max(time, TimeAlone(child));
  for (const Stage& stage : job.stages) {
    if (stage.count == 0) continue;
    // The longest of n draws is near sqrt(2 ln n) deviations out.
    Duration longest = LogNormal(stage, std::sqrt(2 * std::log(stage.count)));
    if (!stage.durations.empty()) longest = std::ranges::max(stage.durations);
    const int width = job.model == Job::Model::kSpark ? std::max(job.executors, 1) : stage.count;
    time += job.launch + std::max(longest, stage.mean * ((stage.count + width - 1) / width));
  }
  return job.startup + time;
}

}  // namespace heddle::simulator
