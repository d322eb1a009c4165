// Times the core alone, on a virtual clock, and prints one JSON object.
//
// usage: core_bench SCHEDULER LOAD NODES LEAVES APPLICATIONS SECONDS WAITING
//
// AMs call in turn, to collect grants and to ask again. The time for a grant covers the whole life
// of a container. LOAD is one of:
//
//   steady    Nine tenths of the cluster are in use. In each call an AM gives back all that it has,
//             and asks for as much again.
//   backlog   The cluster is full, and everyone wants more. Nodes report containers' ends one at a
//             time, and the room goes to whoever is next.
//
// WAITING more applications are submitted, whose AMs admission holds back. If there are any, a
// second cluster with none and with no admission takes turns with the first, to compare their
// costs.

#include <unistd.h>

#include <chrono>
#include <cmath>
#include <ctime>
#include <deque>
#include <iostream>
#include <random>

#include "cluster/cluster.h"
#include "common/text.h"

namespace heddle::cluster {
namespace {

constexpr int kNodeMb = 32768;
constexpr double kMeanMb = (1024 + 2048 + 4096) / 3.0;
constexpr int kUsers = 200;
constexpr int kEndsPerCall = 4;
constexpr int kBacklog = 20;     // What an AM asks for, beyond what it has.
constexpr int kCallsPerMs = 25;  // So that virtual time passes about as fast as real time.

struct Shape {
  std::string scheduler;  // fair, drf, capacity, dominant or fifo.
  bool is_steady = false;
  int nodes = 0;
  int leaves = 0;
  int applications = 0;
  int waiting = 0;
};

// A tree with ten children to a parent, and weights from 1 to 3.
class SiteFiles {
 public:
  SiteFiles(const Shape& shape, fs::path folder) : folder_(std::move(folder)) {
    const bool is_fair = shape.scheduler == "fair" || shape.scheduler == "drf";
    const std::string kind = is_fair                     ? "fair.Fair"
                             : shape.scheduler == "fifo" ? "fifo.Fifo"
                                                         : "capacity.Capacity";
    AddChildren("root", shape.leaves);
    AddProperty("maximum-applications", "10000000");
    AddProperty("minimum-user-limit-percent", "25");
    AddProperty("user-limit-factor", "-1");
    if (shape.scheduler == "dominant")
      AddProperty("resource-calculator", "DominantResourceCalculator");
    if (is_fair) {
      fair_ += fmt::format("<defaultQueueSchedulingPolicy>{}</defaultQueueSchedulingPolicy>",
                           shape.scheduler);
    }
    Write("fair-scheduler.xml", "<allocations>" + fair_ + "</allocations>");
    Write("capacity-scheduler.xml", "<configuration>" + capacity_ + "</configuration>");
    class_ =
        fmt::format("org.apache.hadoop.yarn.server.resourcemanager.scheduler.{}Scheduler", kind);
  }

  Settings Read(const std::string& policy) const {
    Config config = *Config::Load(folder_, {});
    Check(config.Override("yarn.resourcemanager.scheduler.class=" + class_));
    Check(config.Override("heddle.admission.policy=" + policy));
    SettingsReader reader(config);
    Settings settings = Settings::Read(reader);
    Check(reader.status());
    return settings;
  }

  static void Check(const Status& status) {
    if (status.ok()) return;
    std::cerr << status.message() << '\n';
    std::exit(1);
  }

  std::vector<std::string> leaves;

 private:
  void Write(const char* name, const std::string& text) const {
    Check(WriteFile(folder_ / name, text));
  }

  void AddProperty(const std::string& key, const std::string& value) {
    capacity_ += fmt::format(
        "<property><name>yarn.scheduler.capacity.{}</name><value>{}</value></property>\n", key,
        value);
  }

  void AddChildren(const std::string& path, int leaf_count) {
    if (leaf_count == 1) return leaves.push_back(path);
    const int count = std::min(10, leaf_count);
    std::vector<std::string> names;
    for (int i = 0; i < count; ++i) {
      const std::string child = path + "." + names.emplace_back(fmt::format("q{}", i));
      AddProperty(child + ".capacity", fmt::format("{}w", 1 + i % 3));
      fair_ += fmt::format("<queue name='q{}'><weight>{}</weight>\n", i, 1 + i % 3);
      AddChildren(child, (leaf_count + i) / count);
      fair_ += "</queue>";
    }
    AddProperty(path + ".queues", Join(names, ","));
  }

  fs::path folder_;
  std::string fair_;
  std::string capacity_;
  std::string class_;
};

class Load {
 public:
  Load(const Shape& shape, const SiteFiles& site, const std::string& policy)
      : cluster_(site.Read(policy), now_), is_steady_(shape.is_steady) {
    std::mt19937 random(1);
    for (int i = 0; i < shape.nodes; ++i) {
      const NodeId id{fmt::format("node{}.example", i), 45454};
      SiteFiles::Check(cluster_.nodes().Join(
          {.id = id, .rack = fmt::format("/rack{}", i / 40), .capacity{kNodeMb, 32}}));
      cluster_.Settle();
    }
    Pass(std::chrono::seconds(2));
    for (int i = 0; i < shape.applications; ++i) {
      const ApplicationId id = cluster_.applications().NewId();
      SiteFiles::Check(
          cluster_.applications().Submit({.id = id,
                                          .user = {fmt::format("u{}", random() % kUsers)},
                                          .queue = site.leaves[i % site.leaves.size()],
                                          .unmanaged = true}));
      SiteFiles::Check(cluster_.masters().Register({id, 1}, {}).status());
      const auto shape_number = static_cast<int64_t>(random() % 6);
      const Resources size{int64_t{1024} << (shape_number % 3), 1 + shape_number / 3};
      const int steady_count =
          static_cast<int>(std::lround(0.9 * kNodeMb * shape.nodes / shape.applications / kMeanMb));
      masters_.push_back({{id, 1}, size, is_steady_ ? steady_count : kBacklog});
      Call();
    }
    for (int i = 0; i < shape.applications; ++i) Call();
    for (int i = 0; i < shape.waiting; ++i) {
      SiteFiles::Check(
          cluster_.applications().Submit({.id = cluster_.applications().NewId(),
                                          .user = {fmt::format("u{}", random() % kUsers)},
                                          .queue = site.leaves[i % site.leaves.size()],
                                          .master_asks = {{.size = {4096, 1}}}}));
      cluster_.Settle();
    }
    for (int64_t warm_up = 2 * containers(); warm_up > 0;) warm_up -= Step() + 1;
  }

  // Returns how many grants reached their AMs.
  int64_t Step() {
    for (int i = 0; i < kEndsPerCall && !running_.empty(); ++i) {
      Pass({});
      cluster_.nodes().Report(*running_.front().second, {running_.front().first, ContainerExit{0}});
      cluster_.Settle();
      running_.pop_front();
    }
    return Call();
  }

  double Utilization() const {
    const QueueReport root = cluster_.reports().OfQueue("root").value();
    return static_cast<double>(root.used.memory_mb()) / static_cast<double>(root.whole.memory_mb());
  }

  int64_t Waiting() const {
    return std::ranges::count_if(cluster_.state().applications, [](const auto& entry) {
      return entry.second.attempt().state == AttemptState::kScheduled;
    });
  }

  int64_t containers() const { return std::ssize(cluster_.state().containers); }
  Cluster& cluster() { return cluster_; }

 private:
  struct Master {
    AttemptId attempt;
    Resources size;
    int count = 0;
    int32_t response_id = 0;
    std::vector<ContainerId> to_release;
  };

  void Pass(Duration time) { cluster_.Advance(now_ += time); }

  int64_t Call() {
    Master& master = masters_[calls_++ % masters_.size()];
    Pass(Duration(calls_ % kCallsPerMs == 0 ? 1 : 0));
    const auto reply =
        cluster_.masters().Allocate(master.attempt, {master.response_id,
                                                     {{.size = master.size, .count = master.count}},
                                                     std::exchange(master.to_release, {})});
    SiteFiles::Check(reply.status());
    cluster_.Settle();
    master.response_id = (*reply)->response_id;
    for (const GrantedContainer& each : (*reply)->granted) {
      if (is_steady_) {
        master.to_release.push_back(each.id);
      } else {
        running_.emplace_back(each.id, each.node);
      }
    }
    return std::ssize((*reply)->granted);
  }

  Time now_{std::chrono::days(20'000)};
  Cluster cluster_;
  bool is_steady_;
  std::vector<Master> masters_;
  std::deque<std::pair<ContainerId, const NodeId*>> running_;
  size_t calls_ = 0;
};

// Of this process's processor time, which other processes disturb less than the wall clock's.
double SecondsSince(std::clock_t start) {
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

struct Meter {
  void Run(Load& load) {
    const std::clock_t start = std::clock();
    for (int i = 0; i < 2000; ++i) grants += load.Step();
    seconds += SecondsSince(start);
  }
  double rate() const { return static_cast<double>(grants) / seconds; }

  int64_t grants = 0;
  double seconds = 0;
};

void Run(Shape shape, double seconds) {
  const fs::path folder = fs::temp_directory_path() / fmt::format("heddle-bench-{}", getpid());
  SiteFiles::Check(MakeTrustedFolder(folder));
  const SiteFiles site(shape, folder);
  Load load(shape, site, "safe");
  std::optional<Load> bare;
  if (std::exchange(shape.waiting, 0) > 0) bare.emplace(shape, site, "none");

  Meter meter;
  Meter bare_meter;
  while (meter.seconds < seconds) {
    meter.Run(load);
    if (bare) bare_meter.Run(*bare);
  }

  const std::clock_t refresh_start = std::clock();
  SiteFiles::Check(load.cluster().Refresh(site.Read("safe"), {"admin"}));
  load.cluster().Settle();
  std::cout
      << fmt::format(
             R"({{"grants_per_s": {:.0f}, "refresh_s": {:.4f}, "utilization": {:.3f}, "containers": {}, "waiting": {}, "admission_cost": {:.4f}}})",
             meter.rate(), SecondsSince(refresh_start), load.Utilization(), load.containers(),
             load.Waiting(), bare ? bare_meter.rate() / meter.rate() - 1 : 0)
      << std::endl;
  SiteFiles::Check(RemoveTree(folder));
}

}  // namespace
}  // namespace heddle::cluster

// NOLINTNEXTLINE(bugprone-exception-escape): a bad argument may end it.
int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() != 7) {
    std::cerr << "usage: core_bench SCHEDULER LOAD NODES LEAVES APPLICATIONS SECONDS WAITING\n";
    return 2;
  }
  heddle::cluster::Run({words[0], words[1] == "steady", std::stoi(words[2]), std::stoi(words[3]),
                        std::stoi(words[4]), std::stoi(words[6])},
                       std::stod(words[5]));
}
