#include "cli/status/plan.h"

#include <absl/strings/ascii.h>

#include "cli/status/status.h"
#include "common/plural.h"
#include "rpc/convert.h"
#include "rpc/grpc/methods.h"

namespace heddle::cli {
namespace {

constexpr int kMaxNodesShown = 20;

void Explain(const v1::PlanResponse& plan, int count) {
  std::string verdict =
      fmt::format("{} could start now, and {} would wait", plan.fitting(), count - plan.fitting());
  if (plan.fitting() == count) verdict = "Could start now";
  if (plan.fitting() == 0) verdict = "Would wait";
  if (!plan.refusal().empty()) verdict = "Would be refused. " + plan.refusal();
  Rows rows = {{"Request", fmt::format("{} of {}, for {}", Plural(count, "container"),
                                       Describe(plan.size()), plan.user())},
               {"Queue", plan.queue()},
               {"Outcome", verdict}};
  for (std::string obstacle : plan.obstacles()) {
    obstacle[0] = absl::ascii_toupper(obstacle[0]);
    rows.push_back({"Obstacle", obstacle});
  }
  if (plan.waiting_ahead() > 0)
    rows.push_back({"In line", Plural(plan.waiting_ahead(), "application")});
  PrintTable(rows);
  if (plan.placements().empty()) return;
  rows = {{"NODE", "CONTAINERS"}};
  for (int i = 0; i < std::min(plan.placements_size(), kMaxNodesShown); ++i) {
    rows.push_back({plan.placements(i).node(), std::to_string(plan.placements(i).count())});
  }
  Print("\n" + FormatTable(rows));
  if (const int more = plan.placements_size() - kMaxNodesShown; more > 0) {
    Print(fmt::format("and {} more, which --json lists\n", more));
  }
}

}  // namespace

Result<int> ShowPlan(const Client& client, const RunOptions& run, const AppOptions& options) {
  v1::PlanRequest request;
  request.set_user(rpc::ValidUtf8(options.user));
  request.set_queue(rpc::ValidUtf8(run.queue));
  request.set_label(rpc::ValidUtf8(run.label_expression));
  request.set_count(run.tasks);
  ASSIGN_OR_RETURN(*request.mutable_size(), TaskSize(run));
  ASSIGN_OR_RETURN(const v1::PlanResponse plan, client.Await(rpc::methods::kPlan, request));
  options.json ? PrintJson(plan) : Explain(plan, run.tasks);
  return plan.fitting() == run.tasks ? 0 : kNotWell;
}

}  // namespace heddle::cli
