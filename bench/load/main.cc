// Loads a real ResourceManager with nodes and ApplicationMasters that speak its real protocols, and
// prints a line of JSON for each phase. bench/scale.py runs it.

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <iostream>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <glog/logging.h>

#include "load/master.h"
#include "load/nodes.h"
#include "rpc/daemon.h"
#include "rpc/grpc/methods.h"

namespace heddle::load {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::duration;

constexpr const char* kHost = "127.0.0.1";
constexpr int kSlotsPerNode = 8;
constexpr double kFullness = 0.95;
constexpr int kStartingAtOnce = 64;
constexpr int kFlatOutCalls = 64;

struct Options {
  int grpc_port = 0;
  int master_port = 0;
  pid_t pid = 0;
  int nodes = 0;
  int applications = 0;
  std::vector<std::string> queues;
  int batch = 0;
  std::vector<std::vector<int>> phases;  // Grants a second, or 0 for flat out, and seconds.
};

void Stop() { rpc::EventLoop::Main().Stop(); }

double CpuSeconds(pid_t pid) {
  clockid_t clock = 0;
  timespec time{};
  CHECK(clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &time) == 0) << "It has died";
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

class Load {
 public:
  explicit Load(const Options& options)
      : options_(options),
        wanted_(static_cast<int>(kFullness * options.nodes * kSlotsPerNode / options.applications)),
        nodes_({kHost, options.grpc_port}, options.nodes, Resources(1024, 1).Times(kSlotsPerNode),
               Stop) {
    rpc::EventLoop::Main().Run();
    for (int i = 0; i < kStartingAtOnce; ++i) StartNext();
    rpc::EventLoop::Main().Run();
  }

  // Calls fall due at an even pace, whatever the answers do. Each is timed from when it was due.
  void Run(int grants_per_s, int seconds) {
    phase_ = {.calls_per_s = static_cast<double>(grants_per_s) / options_.batch,
              .start = Clock::now()};
    phase_.end = phase_.start + std::chrono::seconds(seconds);
    const double cpu_s = CpuSeconds(options_.pid);
    const double own_cpu_s = CpuSeconds(0);
    const int64_t heartbeats = nodes_.heartbeats();
    Tick();
    rpc::EventLoop::Main().Run();

    const double elapsed_s = duration<double>(Clock::now() - phase_.start).count();
    std::ranges::sort(phase_.latencies_ms);
    const auto quantile = [this](double part) {
      return phase_.latencies_ms.at(
          static_cast<size_t>(part * static_cast<double>(phase_.latencies_ms.size() - 1)));
    };
    int64_t held = 0;
    for (const Master* master : idle_) held += master->held();
    std::cout
        << fmt::format(
               R"({{"grants_per_s": {:.0f}, "p50_ms": {:.2f}, "p99_ms": {:.2f}, "full": {:.3f}, )"
               R"("heartbeats_per_s": {:.0f}, "cpu": {:.3f}, "generator_cpu": {:.3f}}})",
               static_cast<double>(phase_.grants) / elapsed_s, quantile(0.5), quantile(0.99),
               static_cast<double>(held) / (options_.nodes * kSlotsPerNode),
               static_cast<double>(nodes_.heartbeats() - heartbeats) / elapsed_s,
               (CpuSeconds(options_.pid) - cpu_s) / elapsed_s,
               (CpuSeconds(0) - own_cpu_s) / elapsed_s)
        << std::endl;
  }

 private:
  struct Phase {
    double calls_per_s = 0;
    Clock::time_point start;
    Clock::time_point end;
    int64_t calls = 0;
    int64_t grants = 0;
    std::vector<double> latencies_ms;
  };

  void StartNext() {
    if (submitted_ == options_.applications) return;
    v1::SubmitRequest request;
    request.set_queue(options_.queues[submitted_++ % options_.queues.size()]);
    client_.Call(rpc::methods::kSubmit, request, [this](const Result<v1::SubmitResponse>& answer) {
      CHECK(answer.ok()) << answer.status().message();
      const auto master =
          masters_.emplace_back(std::make_shared<Master>(Dial({kHost, options_.master_port})));
      master->Start();
      master->Register(answer->master_token(), [this, master] {
        master->Allocate(0, wanted_, [this, master](int) {
          idle_.push_back(master.get());
          std::ssize(idle_) == options_.applications ? Stop() : StartNext();
        });
      });
    });
  }

  int64_t in_flight() const { return options_.applications - std::ssize(idle_); }

  void Tick() {
    CallDue();
    if (Clock::now() >= phase_.end && in_flight() == 0) return Stop();
    timer_.After(Duration(1), [this] { Tick(); });
  }

  // The AM that has been idle longest makes the next call.
  void CallDue() {
    for (const auto now = Clock::now(); now < phase_.end && !idle_.empty(); ++phase_.calls) {
      const bool is_flat_out = phase_.calls_per_s == 0;
      const auto due =
          is_flat_out ? now
                      : phase_.start + std::chrono::round<Clock::duration>(duration<double>(
                                           static_cast<double>(phase_.calls) / phase_.calls_per_s));
      if (due > now || (is_flat_out && in_flight() >= kFlatOutCalls)) return;
      Master* const master = idle_.front();
      idle_.pop_front();
      master->Allocate(options_.batch, wanted_, [this, master, due](int granted) {
        phase_.latencies_ms.push_back(duration<double, std::milli>(Clock::now() - due).count());
        phase_.grants += granted;
        idle_.push_back(master);
        CallDue();
      });
    }
  }

  const Options& options_;
  const int wanted_;  // By each AM.
  Nodes nodes_;
  rpc::GrpcClient client_{Dial({kHost, options_.grpc_port}), rpc::Claim()};
  int submitted_ = 0;
  std::vector<std::shared_ptr<Master>> masters_;
  std::deque<Master*> idle_;
  Phase phase_;
  rpc::Timer timer_;
};

}  // namespace
}  // namespace heddle::load

// NOLINTNEXTLINE(bugprone-exception-escape): only a bug or a lack of memory throws this far.
int main(int argc, char** argv) {
  heddle::load::Options options;
  CLI::App app;
  app.add_option("--grpc-port", options.grpc_port)->required();
  app.add_option("--master-port", options.master_port)->required();
  app.add_option("--pid", options.pid, "The ResourceManager's")->required();
  app.add_option("--nodes", options.nodes)->required();
  app.add_option("--applications", options.applications)->required();
  app.add_option("--queues", options.queues, "Applications take them in turn")->required();
  app.add_option("--batch", options.batch, "Containers given back and asked for in a call")
      ->required();
  app.add_option("--phase", options.phases, "Grants a second, or 0 for flat out, and seconds")
      ->type_size(2)
      ->required();
  CLI11_PARSE(app, argc, argv);

  heddle::rpc::PrepareDaemon();
  heddle::load::Load load(options);
  for (const std::vector<int>& phase : options.phases) load.Run(phase.at(0), phase.at(1));
  std::_Exit(0);  // gRPC's threads are still running.
}
