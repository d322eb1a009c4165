#pragma once

#include <map>
#include <set>
#include <tuple>

#include <absl/container/flat_hash_map.h>

#include "scheduler/queues/ranking.h"

namespace heddle::scheduler {

// Applications that wait for an AM stand in lines, one for each user's seat and AM size. Only the
// head of a line competes for room, and a refusal stops the whole line. So when an AM ends, the
// cost is one question for each stopped line, however many applications wait.
class MasterLines {
 public:
  explicit MasterLines(Ranking& ranking) : ranking_(ranking) {}

  // `seat` is where its application's one ask belongs.
  void Join(AppSeat& seat);
  // Does nothing if it stands in no line.
  void Leave(App& app);

  void Stop(const App& head);
  void RestartAll();

 private:
  struct Line {
    std::set<App*, Earlier> apps;
    App* competitor = nullptr;
  };

  // The sequence of the user's seat, the size, and the sequence of an application that will not go
  // just anywhere. That one could block those behind it, so it gets a line of its own.
  using Key = std::tuple<int64_t, Resources, int64_t>;

  // Lets the head compete, and nobody else.
  void Arrange(const Key& key);

  Ranking& ranking_;
  std::map<Key, Line> lines_;
  std::set<Key> stopped_;
  absl::flat_hash_map<const App*, Key> key_of_;
};

}  // namespace heddle::scheduler
