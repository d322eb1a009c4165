#include "scheduler/queues/master_lines.h"

#include <algorithm>

namespace heddle::scheduler {

void MasterLines::Join(AppSeat& seat) {
  App& app = *seat.app;
  const AskTable::Group& group = app.asks.wanted().begin()->second;
  const bool is_loner =
      !group.total.relax_locality || !app.record.sizes.empty() || !app.blacklist.empty();
  const Key key{seat.user().sequence, group.size,     is_loner ? app.sequence : 0,
                app.is_launcher(),    app.is_child(), app.profile.gang};
  if (key_of_.insert_or_assign(&app, key).second && key.is_child) ++children_[app.user];
  std::set<App*, Earlier>& apps = lines_[key].apps;
  apps.insert(&app);
  app.stands_back = lines_[key].competitor != &app;
  // The refusal was another's.
  if (*apps.begin() == &app) Unstop(key);
  Arrange(key);
}

void MasterLines::Leave(App& app) {
  const auto entry = key_of_.extract(&app);
  if (entry.empty()) return;
  const Key& key = entry.mapped();
  if (key.is_child && --children_[app.user] == 0) {
    children_.erase(app.user);
    Restart(Until::kLimitEases);
  }
  Line& line = lines_[key];
  if (*line.apps.begin() == &app) Unstop(key);
  line.apps.erase(&app);
  app.stands_back = false;
  if (line.competitor == &app) line.competitor = nullptr;
  if (!line.apps.empty()) return Arrange(key);
  lines_.erase(key);
}

void MasterLines::Stop(const App& head, Until until) {
  Arrange(*stopped_[static_cast<int>(until)].insert(key_of_.at(&head)).first);
}

void MasterLines::Restart(Until until) {
  for (const Key& key : std::exchange(stopped_[static_cast<int>(until)], {})) Arrange(key);
}

void MasterLines::Restart(const App& member) {
  const auto entry = key_of_.find(&member);
  if (entry == key_of_.end()) return;
  Unstop(entry->second);
  Arrange(entry->second);
}

const App& MasterLines::HeadFor(const App& app) const {
  const auto entry = key_of_.find(&app);
  return entry == key_of_.end() ? app : **lines_.at(entry->second).apps.begin();
}

void MasterLines::ForEachHead(absl::FunctionRef<void(const App&)> visit) const {
  for (const auto& [key, line] : lines_) visit(**line.apps.begin());
}

std::vector<App*> MasterLines::Tails() const {
  std::vector<App*> tails;
  for (const auto& [key, line] : lines_) {
    if (!key.is_child) tails.push_back(*line.apps.rbegin());
  }
  std::sort(tails.rbegin(), tails.rend(), Earlier());
  return tails;
}

bool MasterLines::IsStopped(const Key& key) const {
  return std::ranges::any_of(stopped_, [&](const auto& keys) { return keys.contains(key); });
}

void MasterLines::Unstop(const Key& key) {
  for (std::set<Key>& keys : stopped_) keys.erase(key);
}

void MasterLines::Arrange(const Key& key) {
  Line& line = lines_[key];
  App* head = IsStopped(key) ? nullptr : *line.apps.begin();
  if (head == line.competitor) return;
  if (App* old = std::exchange(line.competitor, head)) {
    old->stands_back = true;
    ranking_.Refresh(*old);
  }
  if (head != nullptr) {
    head->stands_back = false;
    ranking_.Reopen(*head);
  }
}

}  // namespace heddle::scheduler
