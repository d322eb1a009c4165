#include "scheduler/queues/master_lines.h"

namespace heddle::scheduler {

void MasterLines::Join(AppSeat& seat) {
  App& app = *seat.app;
  const AskTable::Group& group = app.asks.wanted().begin()->second;
  const Key key{seat.user().sequence, group.size, group.total.relax_locality ? -1 : app.sequence};
  key_of_[&app] = key;
  lines_[key].apps.insert(&app);
  app.stands_back = true;
  Arrange(key);
}

void MasterLines::Leave(App& app) {
  const auto entry = key_of_.extract(&app);
  if (entry.empty()) return;
  const Key& key = entry.mapped();
  Line& line = lines_[key];
  line.apps.erase(&app);
  app.stands_back = false;
  if (line.competitor == &app) line.competitor = nullptr;
  if (!line.apps.empty()) return Arrange(key);
  lines_.erase(key);
  stopped_.erase(key);
}

void MasterLines::Stop(const App& head) { Arrange(*stopped_.insert(key_of_.at(&head)).first); }

void MasterLines::RestartAll() {
  for (const Key& key : std::exchange(stopped_, {})) Arrange(key);
}

void MasterLines::Arrange(const Key& key) {
  Line& line = lines_[key];
  App* head = stopped_.contains(key) ? nullptr : *line.apps.begin();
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
