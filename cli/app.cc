#include "cli/app.h"

#include <thread>

#include <absl/strings/ascii.h>
#include <fmt/chrono.h>

#include "cli/output.h"
#include "common/text.h"
#include "rpc/convert.h"
#include "rpc/grpc/methods.h"

namespace heddle::cli {
namespace {

namespace methods = rpc::methods;

std::string ResultOf(const v1::Application& application) {
  if (application.final_status() == v1::FINAL_UNDEFINED) return "-";
  return v1::FinalStatus_Name(application.final_status()).substr(std::size("FINAL"));
}

// protobuf's printer is slow, and builds a tree of all that it is given. So it gets a few at a
// time, on two threads, and the arrays are spliced.
void PrintList(v1::ListResponse list) {
  constexpr int kBatchSize = 256;
  std::vector<v1::ListResponse> batches(
      std::max(1, (list.applications_size() + kBatchSize - 1) / kBatchSize));
  for (int i = 0; i < list.applications_size(); ++i) {
    batches[i / kBatchSize].add_applications()->Swap(list.mutable_applications(i));
  }
  batches.back().set_total(list.total());
  std::vector<std::string> texts(batches.size());
  const auto convert = [&](size_t first) {
    for (size_t i = first; i < texts.size(); i += 2) {
      std::string& text = texts[i] =
          rpc::ToJson(std::exchange(batches[i], {}), /*is_indented=*/true);
      if (i + 1 < texts.size()) text.erase(text.rfind('}', text.rfind(']')) + 1).push_back(',');
      if (i > 0) text.erase(0, text.find('[') + 1);
    }
  };
  std::thread odd(convert, 1);
  convert(0);
  odd.join();
  for (const std::string& text : texts) Print(text);
}

}  // namespace

std::string LocalTime(const google::protobuf::Timestamp& time) {
  return time.seconds() == 0 ? "-" : fmt::format("{:%F %T}", fmt::localtime(time.seconds()));
}

std::string Describe(const v1::Resources& size) {
  return fmt::format("{} MB, {} vcore{}", size.memory_mb(), size.vcores(),
                     size.vcores() == 1 ? "" : "s");
}

Result<std::string> ExpandId(const Client& client, const std::string& id) {
  if (id.empty() || id.find_first_not_of("0123456789_") != std::string::npos) return id;
  const size_t split = id.rfind('_') + 1;
  const std::string end = fmt::format("{}{:04}", split == 0 ? "_" : id.substr(0, split),
                                      ParseInt(id.substr(split)).value_or(0));
  v1::ListRequest request;
  request.set_search(end);
  request.set_descending(true);
  ASSIGN_OR_RETURN(const auto response, client.Await(methods::kList, request));
  std::vector<std::string> ids;
  for (const v1::Application& each : response.applications()) {
    if (each.id().ends_with(end) && (ids.empty() || each.state() <= v1::RUNNING))
      ids.push_back(each.id());
  }
  if (ids.size() == 1) return ids[0];
  if (ids.empty()) return Error(Code::kApplicationNotFound, "No application's id ends in {}", end);
  return Error(Code::kInvalid, "{} could be {}. Give more of the id", id, Join(ids, " or "));
}

std::string PlaceOf(const v1::Application& application) {
  const v1::WaitReason& reason = application.reason();
  return reason.place() == 0 ? "-" : fmt::format("{}/{}", reason.place(), reason.line_length());
}

Result<v1::Application> GetApplication(const Client& client, const std::string& id) {
  v1::GetRequest request;
  request.set_application_id(rpc::ValidUtf8(id));
  return client.Await(methods::kGet, request);
}

Status ListApplications(const Client& client, const AppOptions& options) {
  v1::ListRequest request;
  for (const std::string& name : options.states) {
    v1::ApplicationState state{};
    if (!v1::ApplicationState_Parse(absl::AsciiStrToUpper(name), &state)) {
      return Error(Code::kInvalid, "'{}' is not accepted, running, finished, failed or killed",
                   name);
    }
    request.add_states(state);
  }
  for (const std::string& user : options.users) request.add_users(rpc::ValidUtf8(user));
  for (const std::string& queue : options.queues) request.add_queues(rpc::ValidUtf8(queue));
  request.set_search(rpc::ValidUtf8(options.search));
  request.set_limit(options.last);
  request.set_descending(options.last > 0);
  ASSIGN_OR_RETURN(auto response, client.Await(methods::kList, request));
  auto& list = *response.mutable_applications();
  if (request.descending()) std::reverse(list.pointer_begin(), list.pointer_end());
  if (options.json) {
    PrintList(std::move(response));
    return {};
  }
  Rows rows = {{"ID", "STATE", "RESULT", "USER", "QUEUE", "PLACE", "TYPE", "SUBMITTED", "NAME"}};
  for (const v1::Application& each : response.applications()) {
    rows.push_back({each.id(), v1::ApplicationState_Name(each.state()), ResultOf(each), each.user(),
                    each.queue(), PlaceOf(each), each.type(), LocalTime(each.submit_time()),
                    Truncate(each.name(), 100)});
  }
  PrintTable(rows);
  return {};
}

Status ShowApplication(const Client& client, const AppOptions& options) {
  ASSIGN_OR_RETURN(const v1::Application application, GetApplication(client, options.id));
  if (options.json) {
    PrintJson(application);
    return {};
  }
  const auto list = [](const auto& items) {
    return Join(std::vector<std::string>(items.begin(), items.end()), ", ");
  };
  PrintTable({
      {"Id", application.id()},
      {"Name", application.name()},
      {"Type", application.type()},
      {"User", application.user()},
      {"Queue", application.queue()},
      {"Place in line", PlaceOf(application)},
      {"Priority", std::to_string(application.priority())},
      {"Tags", list(application.tags())},
      {"State", v1::ApplicationState_Name(application.state())},
      {"Result", ResultOf(application)},
      {"Progress", fmt::format("{:.0f}%", 100 * application.progress())},
      {"Attempt", std::to_string(application.attempt())},
      {"Submitted", LocalTime(application.submit_time())},
      {"Ended", LocalTime(application.finish_time())},
      {"Containers",
       fmt::format("{} ({})", application.containers(), Describe(application.used()))},
      {"Nodes", list(application.nodes())},
      {"Tracking URL", application.tracking_url()},
  });
  if (!application.diagnostics().empty()) {
    Print(fmt::format("\n{}\n", Trim(Harmless(application.diagnostics(), true))));
  }
  return {};
}

Status ExplainApplication(const Client& client, const AppOptions& options) {
  ASSIGN_OR_RETURN(const v1::Application application, GetApplication(client, options.id));
  if (options.json) {
    PrintJson(application);
    return {};
  }
  const std::string state = v1::ApplicationState_Name(application.state());
  const v1::WaitReason& reason = application.reason();
  const std::string place = reason.place() == 0 ? ""
                                                : fmt::format(" It is number {} of {} in line.",
                                                              reason.place(), reason.line_length());
  Print(Harmless(
            fmt::format("{} is {} in {}.{}", application.id(), state, application.queue(), place)) +
        "\n");
  std::string text(Trim(application.diagnostics()));
  if (text.empty() && application.state() <= v1::RUNNING) {
    text = application.state() == v1::RUNNING
               ? "It has every container that it has asked for."
               : "It waits for no container, but its ApplicationMaster has yet to register.";
  }
  if (!text.empty()) Print(Harmless(text, true) + "\n");
  Rows rows = {{"HOLDER", "USER", "QUEUE", "HOLDS", "FOR"}};
  for (const v1::WaitReason::Holder& holder : reason.holders()) {
    rows.push_back({holder.application_id(), holder.user(), holder.queue(), Describe(holder.used()),
                    FormatSeconds(holder.held_for().seconds())});
  }
  if (rows.size() == 1) return {};
  Print("\n");
  PrintTable(rows);
  return {};
}

Status Refresh(const Client& client, const AppOptions& options) {
  ASSIGN_OR_RETURN(const auto response, client.Await(methods::kRefresh, v1::RefreshRequest()));
  if (options.json) {
    PrintJson(response);
    return {};
  }
  for (const std::string& warning : response.warnings()) Remark(warning);
  Print("The queues are refreshed.\n");
  return {};
}

Status KillApplication(const Client& client, const AppOptions& options) {
  v1::KillRequest request;
  request.set_application_id(rpc::ValidUtf8(options.id));
  request.set_reason(rpc::ValidUtf8(options.reason));
  ASSIGN_OR_RETURN(const v1::Application application, client.Await(methods::kKill, request));
  if (options.json) {
    PrintJson(application);
  } else {
    const bool killed = application.state() == v1::KILLED;
    Print(fmt::format("{} {} {}\n", application.id(), killed ? "is" : "had already",
                      v1::ApplicationState_Name(application.state())));
  }
  return {};
}

}  // namespace heddle::cli
