#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include "scheduler/queues/ranking.h"

namespace heddle::scheduler {

// Applications that wait for an AM stand in lines, one for each user's seat and kind of AM. Only
// the head of a line competes for room, and a refusal stops the whole line. So when an AM ends, the
// cost is one question for each stopped line, however many applications wait.
class MasterLines {
 public:
  // What a stopped line waits for.
  enum class Until { kLimitEases, kRoomIsFree, kGateSays };

  explicit MasterLines(Ranking& ranking) : ranking_(ranking) {}

  // `seat` is where its application's one ask belongs.
  void Join(AppSeat& seat);
  // Does nothing if it stands in no line.
  void Leave(App& app);

  void Stop(const App& head, Until until);
  void Restart(Until until);
  // Does nothing if it stands in no line.
  void Restart(const App& member);
  bool any_stopped(Until until) const { return !stopped_[static_cast<int>(until)].empty(); }

  bool empty() const { return lines_.empty(); }

  // The first of its line, or itself if it stands in none.
  const App& HeadFor(const App& app) const;
  void ForEachHead(absl::FunctionRef<void(const App&)> visit) const;
  // The last of each line, except of children's lines. The latest is first.
  std::vector<App*> Tails() const;
  // Whether a launcher's child, of `user`, stands in some line.
  bool HasChildOf(const std::string& user) const { return children_.contains(user); }

 private:
  struct Line {
    std::set<App*, Earlier> apps;
    App* competitor = nullptr;
  };

  struct Key {
    auto operator<=>(const Key&) const = default;

    int64_t user = 0;  // The sequence of its seat.
    Resources size;
    // The sequence of an application that will not go just anywhere, or whose tasks are known. That
    // one could block those behind it.
    int64_t loner = 0;
    bool is_launcher = false;
    bool is_child = false;
    std::optional<Gang> gang;
  };

  bool IsStopped(const Key& key) const;
  void Unstop(const Key& key);
  // Lets the head compete, and nobody else.
  void Arrange(const Key& key);

  Ranking& ranking_;
  std::map<Key, Line> lines_;
  std::array<std::set<Key>, 3> stopped_;  // By Until.
  absl::flat_hash_map<const App*, Key> key_of_;
  absl::flat_hash_map<std::string, int> children_;  // By user.
};

}  // namespace heddle::scheduler
