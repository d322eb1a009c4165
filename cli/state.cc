#include "cli/state.h"

#include <nlohmann/json.hpp>

#include "cli/output.h"
#include "common/plural.h"
#include "common/text.h"
#include "resourcemanager/store/stored_state.h"

namespace heddle::cli {
namespace {

using resourcemanager::StoredState;

Result<StoredState> Open(const Config& config, bool to_write) {
  SettingsReader reader(config);
  const auto settings = resourcemanager::StoreSettings::Read(reader);
  const ResourceTypes types = ResourceTypes::Read(reader);
  RETURN_IF_ERROR(reader.status());
  ASSIGN_OR_RETURN(auto store, resourcemanager::OpenExistingStore(settings, to_write));
  return StoredState::Read(std::move(store), settings, types);
}

}  // namespace

Status ShowState(const Config& config, bool json) {
  ASSIGN_OR_RETURN(const StoredState state, Open(config, /*to_write=*/false));
  const resourcemanager::StoreContents& contents = state.contents;
  std::vector<std::vector<std::string>> rows = {
      {"ID", "STATE", "ATTEMPT", "USER", "QUEUE", "NAME"}};
  nlohmann::ordered_json all = {{"epoch", contents.epoch},
                                {"nodes", nlohmann::ordered_json::array()},
                                {"applications", nlohmann::ordered_json::array()},
                                {"damaged", contents.damaged}};
  for (const auto& [id, node] : contents.cluster.nodes) all["nodes"].push_back(id.ToString());
  for (const auto& [id, each] : contents.cluster.applications) {
    if (!each) continue;
    const cluster::Submission& submission = each->submission;
    const std::string state_name(NameOf(each->state));
    rows.push_back({id.ToString(), state_name, std::to_string(each->attempts.size()),
                    Harmless(submission.user.name), Harmless(each->queue),
                    Harmless(Truncate(submission.name, 60))});
    all["applications"].push_back({{"id", id.ToString()},
                                   {"state", state_name},
                                   {"attempt", each->attempts.size()},
                                   {"user", submission.user.name},
                                   {"queue", each->queue},
                                   {"name", submission.name}});
  }
  if (json) {
    PrintJson(all);
  } else {
    Print(fmt::format("Epoch {}, with {} and {}.\n", contents.epoch,
                      Plural(std::ssize(contents.cluster.nodes), "node"),
                      Plural(std::ssize(rows) - 1, "application")));
    if (rows.size() > 1) PrintTable(rows);
  }
  if (contents.damaged.empty()) return {};
  return {Code::kFailed, "These records are damaged:\n" + Join(contents.damaged, "\n")};
}

Status RemoveFromState(const Config& config, const std::string& application) {
  ASSIGN_OR_RETURN(const ApplicationId id, ApplicationId::Parse(application));
  ASSIGN_OR_RETURN(const StoredState state, Open(config, /*to_write=*/true));
  ASSIGN_OR_RETURN(const rpc::Records records, state.store->ReadAll());
  if (!records.contains(id.ToString()))
    return Error(Code::kInvalid, "The store does not have {}", id);
  RETURN_IF_ERROR(state.store->Write({{id.ToString(), std::nullopt}}));
  Print(fmt::format("Removed {}\n", id));
  return {};
}

}  // namespace heddle::cli
