#pragma once

#include <map>
#include <set>
#include <tuple>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "scheduler/queue.h"

namespace heddle::scheduler {

// Applications that wait for an AM stand in lines, one for each queue and AM size. Only the head of
// a line competes for room, and a refusal by admission holds the whole line. So when an AM ends,
// the cost is one question for each line, however many applications wait.
class MasterLines {
 public:
  // Each returns the other application whose MayCompete() it may have changed, or null. One that
  // will not go just anywhere could block those behind it, so it gets a line of its own.
  App* Join(App& app, const Resources& size, bool choosy);
  App* Leave(App& app);

  // These require that `app` stands in a line.
  bool MayCompete(const App& app) const;
  void Hold(const App& app);

  // Lifts every hold, and returns the heads of those lines.
  std::vector<App*> LiftHolds();

 private:
  struct Earlier {
    bool operator()(const App* a, const App* b) const {
      return std::tie(b->priority, a->sequence) < std::tie(a->priority, b->sequence);
    }
  };

  struct Line {
    App* head() const { return apps.empty() ? nullptr : *apps.begin(); }

    std::set<App*, Earlier> apps;
    bool held = false;
  };

  // The sequence of the queue, the size, and the sequence of a choosy application.
  using Lines = std::map<std::tuple<int64_t, Resources, int64_t>, Line>;

  Lines lines_;
  absl::flat_hash_map<const App*, Lines::iterator> line_of_;
};

}  // namespace heddle::scheduler
