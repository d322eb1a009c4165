#include "simulator/models/model.h"

namespace heddle::simulator {
namespace {

// It never has a task.
class Launcher : public Model {
 public:
  explicit Launcher(Actions& actions) : actions_(actions) { actions.SubmitChildren(); }

  int Wanted(int /*stage*/) const override { return 0; }
  bool IsDone() const override { return actions_.ChildrenHaveEnded(); }
  void OnGranted(Slot& /*slot*/) override {}
  void OnDone(Slot& /*slot*/) override {}
  void OnLost(Slot& /*slot*/) override {}

 private:
  Actions& actions_;
};

}  // namespace

std::unique_ptr<Model> MakeLauncher(const Job& /*job*/, Actions& actions) {
  return std::make_unique<Launcher>(actions);
}

}  // namespace heddle::simulator
