#include "scheduler/master_lines.h"

namespace heddle::scheduler {

App* MasterLines::Join(App& app, const Resources& size, bool choosy) {
  const auto line =
      lines_.try_emplace({app.parent->sequence, size, choosy ? app.sequence : -1}).first;
  App* old_head = line->second.head();
  line->second.apps.insert(&app);
  line_of_[&app] = line;
  return old_head;
}

App* MasterLines::Leave(App& app) {
  const Lines::iterator line = line_of_.extract(&app).mapped();
  line->second.apps.erase(&app);
  App* head = line->second.head();
  if (head == nullptr) lines_.erase(line);
  return head;
}

bool MasterLines::MayCompete(const App& app) const {
  const Line& line = line_of_.at(&app)->second;
  return !line.held && line.head() == &app;
}

void MasterLines::Hold(const App& app) { line_of_.at(&app)->second.held = true; }

std::vector<App*> MasterLines::LiftHolds() {
  std::vector<App*> heads;
  for (auto& [key, line] : lines_) {
    if (std::exchange(line.held, false)) heads.push_back(line.head());
  }
  return heads;
}

}  // namespace heddle::scheduler
