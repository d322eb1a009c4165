#include "cli/sim/runner.h"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <thread>

#include "cli/sim/progress_bar.h"
#include "cli/sim/workloads.h"
#include "rpc/net/worker_pool.h"

namespace heddle::cli {
namespace {

using simulator::Workload;

// The calling thread reads the workloads, and hands each run to the pool when a thread is free.
class Runner {
 public:
  Runner(const std::vector<Setup>& setups, const SimOptions& options)
      : setups_(setups), options_(options), bar_(std::ssize(setups) * options.seeds) {
    for (const Setup& setup : setups) comparison_.variants.push_back(setup.variant);
  }

  Result<simulator::Comparison> Run() && {
    const Status read = PostAll();
    if (!failures_.empty()) return failures_.begin()->second;
    RETURN_IF_ERROR(read);
    return std::move(comparison_);
  }

 private:
  // Returns when the runs have ended.
  Status PostAll() {
    const int cores = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
    const int threads = options_.threads > 0 ? options_.threads : cores;
    rpc::WorkerPool pool(threads);
    const uint64_t end = uint64_t{options_.first_seed} + options_.seeds;
    for (uint64_t seed = options_.first_seed; seed < end; ++seed) {
      ASSIGN_OR_RETURN(const std::shared_ptr<const Workload> workload, Load(seed));
      for (size_t index = 0; index < setups_.size(); ++index) {
        std::unique_lock lock(mutex_);
        ended_.wait(lock, [&] { return running_ < threads; });
        if (!failures_.empty()) return {};
        ++running_;
        pool.Post([this, index, workload, seed] { RunOne(index, *workload, seed); });
      }
    }
    return {};
  }

  Result<std::shared_ptr<const Workload>> Load(uint64_t seed) {
    const ResourceTypes& types = setups_[0].settings.types;
    std::vector<std::string> warnings;
    Result<Workload> workload = LoadWorkload(options_, types, seed, warnings);
    for (const std::string& warning : warnings) {
      if (said_.insert(warning).second) bar_.Say("warning: " + warning);
    }
    RETURN_IF_ERROR(workload.status());
    Resources capacity;
    for (const auto& group : workload->nodes) capacity += group.capacity.Times(group.count);
    comparison_.workload = workload->name;
    comparison_.nodes = CountNodes(*workload);
    comparison_.capacity = types.Describe(capacity);
    return std::make_shared<const Workload>(std::move(*workload));
  }

  void RunOne(size_t index, const Workload& workload, uint64_t seed) {
    double reached = 0;
    const auto reach = [&](double part) { bar_.Advance(part - std::exchange(reached, part)); };
    Result<simulator::Outcome> outcome =
        Simulate(setups_[index].settings, workload, seed, {.progress = reach});
    reach(1);
    const std::lock_guard lock(mutex_);
    if (outcome.ok()) {
      comparison_.variants[index].Record(seed, std::move(*outcome), !options_.jobs_csv.empty());
    } else {
      failures_[{seed, index}] = outcome.status();
    }
    --running_;
    ended_.notify_one();
  }

  const std::vector<Setup>& setups_;
  const SimOptions& options_;
  ProgressBar bar_;
  std::set<std::string> said_;

  std::mutex mutex_;  // Guards what follows, but of the comparison only its variants.
  std::condition_variable ended_;
  int running_ = 0;
  std::map<std::pair<uint64_t, size_t>, Status> failures_;  // In the order of posting.
  simulator::Comparison comparison_;
};

}  // namespace

Result<simulator::Comparison> RunAll(const std::vector<Setup>& setups, const SimOptions& options) {
  return Runner(setups, options).Run();
}

}  // namespace heddle::cli
