#include "resourcemanager/web/requests.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <boost/url/pct_string_view.hpp>
#include <re2/re2.h>

#include "common/text.h"
#include "rpc/convert.h"
#include "rpc/security/credentials.h"
#include "rpc/security/crypto.h"

namespace heddle::resourcemanager::web {
namespace {

using rpc::JsonReader;

// Empty fields keep their defaults.
Status ReadNumber(const rpc::HttpRequest& request, const std::string& name, int64_t least,
                  const std::function<void(int64_t)>& take) {
  const std::string text = request.Parameter(name);
  if (text.empty()) return {};
  const int64_t number = ParseInt(text).value_or(-1);
  if (number < least) return Error(Code::kInvalid, "`{}` must be a number from {}", name, least);
  take(number);
  return {};
}

template <typename Enum>
Enum ReadEnum(const JsonReader& place, const std::string& prefix = "") {
  const auto& kind = *google::protobuf::GetEnumDescriptor<Enum>();
  const auto* value = kind.FindValueByName(prefix + absl::AsciiStrToUpper(place.Needed().Text()));
  if (value == nullptr) {
    value = kind.value(0);
    place.Reject("must be a word such as " + value->name().substr(prefix.size()));
  }
  return static_cast<Enum>(value->number());
}

// In either alphabet of Base64.
std::string ReadBytes(const JsonReader& place) {
  std::string text = place.Text();
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  const std::optional<std::string> bytes = rpc::FromBase64(text);
  if (!bytes) place.Reject("must be in Base64");
  return bytes.value_or("");
}

hadoop::URL ReadUrl(const JsonReader& place) {
  static const RE2 kParts(
      R"((?s)(?:([\w+.-]+):)?(?://(?:([^/@]*)@)?([^/]*?)(?::(\d{1,5}))?)?(/.*))");
  hadoop::URL url;
  std::string port;
  if (!RE2::FullMatch(place.Needed().Text(), kParts, url.mutable_scheme(), url.mutable_user_info(),
                      url.mutable_host(), &port, url.mutable_file())) {
    place.Reject("must be a URL, or a path from the root");
  }
  if (const auto path = boost::urls::make_pct_string_view(url.file())) url.set_file(path->decode());
  url.set_port(static_cast<int32_t>(ParseInt(port).value_or(-1)));
  return url;
}

hadoop::LocalResource ReadLocalResource(const JsonReader& place) {
  hadoop::LocalResource resource;
  *resource.mutable_resource() = ReadUrl(place["resource"]);
  resource.set_type(ReadEnum<hadoop::LocalResourceType>(place["type"]));
  resource.set_visibility(ReadEnum<hadoop::LocalResourceVisibility>(place["visibility"]));
  if (place["timestamp"].exists()) resource.set_timestamp(place["timestamp"].Int64());
  if (place["pattern"].exists()) resource.set_pattern(place["pattern"].Text());
  return resource;
}

// A map is {"entry": [{"key": ..., "value": ...}]}. Any other form would be lost without a word.
template <typename Take>
void ForEachEntry(const JsonReader& map, const Take& take) {
  if (!map.is_empty()) map["entry"].Needed();
  for (const JsonReader& entry : map["entry"].Items()) take(entry["key"].Needed(), entry["value"]);
}

std::string ReadCredentials(const JsonReader& place) {
  hadoop::Credentials credentials;
  ForEachEntry(place["tokens"], [&](const JsonReader& key, const JsonReader& value) {
    const Result<hadoop::Token> token = rpc::ParseToken(ReadBytes(value));
    if (!token.ok()) return value.Reject("must be a token");
    hadoop::CredentialsKV& entry = *credentials.add_tokens();
    entry.set_alias(key.Text());
    *entry.mutable_token() = *token;
  });
  ForEachEntry(place["secrets"], [&](const JsonReader& key, const JsonReader& value) {
    hadoop::CredentialsKV& entry = *credentials.add_secrets();
    entry.set_alias(key.Text());
    entry.set_secret(ReadBytes(value));
  });
  return rpc::SerializeCredentials(credentials);
}

hadoop::ContainerLaunchContext ReadLaunch(const JsonReader& place) {
  hadoop::ContainerLaunchContext launch;
  const auto read_map = [&](const char* name, auto& entries, const auto& read) {
    ForEachEntry(place[name], [&](const JsonReader& key, const JsonReader& value) {
      auto& entry = *entries.Add();
      entry.set_key(key.Text());
      *entry.mutable_value() = std::invoke(read, value);
    });
  };
  read_map("local-resources", *launch.mutable_local_resources(), ReadLocalResource);
  read_map("environment", *launch.mutable_environment(), &JsonReader::Text);
  read_map("service-data", *launch.mutable_service_data(), ReadBytes);
  ForEachEntry(place["application-acls"], [&](const JsonReader& key, const JsonReader& value) {
    hadoop::ApplicationACLMap& list = *launch.add_application_acls();
    list.set_access_type(ReadEnum<hadoop::ApplicationAccessType>(key, "APPACCESS_"));
    list.set_acl(value.Text());
  });
  for (const JsonReader& word : place["commands"]["command"].Items())
    launch.add_command(word.Text());
  launch.set_tokens(ReadCredentials(place["credentials"]));
  return launch;
}

hadoop::Resource ReadSize(const JsonReader& place) {
  hadoop::Resource size;
  size.set_memory(place["memory"].Int64());
  size.set_virtual_cores(place["vCores"].Int32());
  for (const JsonReader& item : place["resourceInformations"]["resourceInformation"].Items()) {
    hadoop::ResourceInformation& amount = *size.add_resource_value_map();
    amount.set_key(item["name"].Needed().Text());
    amount.set_value(item["value"].Int64());
    amount.set_units(item["units"].Text());
  }
  return size;
}

}  // namespace

const std::vector<std::string>& ApplicationStates() {
  static const auto* const kNames = new std::vector<std::string>{
      "NEW", "NEW_SAVING", "SUBMITTED", "ACCEPTED", "RUNNING", "FINISHED", "FAILED", "KILLED"};
  return *kNames;
}

Result<std::vector<std::string>> ReadChoices(const rpc::HttpRequest& request,
                                             const std::string& parameter,
                                             const std::vector<std::string>& choices) {
  std::vector<std::string> chosen;
  for (const std::string& word : Split(request.Parameter(parameter), ',')) {
    const auto choice = std::ranges::find(choices, ToLower(word), ToLower);
    if (choice == choices.end()) {
      return Error(Code::kInvalid, "`{}` has '{}', which is not one of {}", parameter,
                   Truncate(word, 100), Join(choices, ", "));
    }
    if (std::ranges::count(chosen, *choice) == 0) chosen.push_back(*choice);
  }
  return chosen;
}

Result<hadoop::GetApplicationsRequest> ReadApplicationQuery(const rpc::HttpRequest& request) {
  using Query = hadoop::GetApplicationsRequest;
  Query query;
  for (const char* parameter : {"state", "states"}) {
    ASSIGN_OR_RETURN(const auto names, ReadChoices(request, parameter, ApplicationStates()));
    for (hadoop::YarnApplicationState state{}; const std::string& name : names) {
      if (YarnApplicationState_Parse(name, &state)) query.add_application_states(state);
    }
  }
  for (const auto& [parameter, list] : {std::pair("user", query.mutable_users()),
                                        {"queue", query.mutable_queues()},
                                        {"applicationTypes", query.mutable_application_types()}}) {
    for (std::string& word : Split(request.Parameter(parameter), ',')) list->Add(std::move(word));
  }
  for (const std::string& tag : Split(request.Parameter("applicationTags"), ',')) {
    query.add_application_tags(ToLower(tag));
  }
  if (!request.Parameter("name").empty()) query.set_name(request.Parameter("name"));
  RETURN_IF_ERROR(ReadNumber(request, "limit", 1, std::bind_front(&Query::set_limit, &query)));
  for (const auto& [parameter, set] : {std::pair("startedTimeBegin", &Query::set_start_begin),
                                       {"startedTimeEnd", &Query::set_start_end},
                                       {"finishedTimeBegin", &Query::set_finish_begin},
                                       {"finishedTimeEnd", &Query::set_finish_end}}) {
    RETURN_IF_ERROR(ReadNumber(request, parameter, 0, std::bind_front(set, &query)));
  }
  if ((query.has_start_end() && query.start_end() < query.start_begin()) ||
      (query.has_finish_end() && query.finish_end() < query.finish_begin())) {
    return Status(Code::kInvalid, "A range of times ends before it begins");
  }
  return query;
}

hadoop::ApplicationSubmissionContext ReadContext(const JsonReader& body) {
  hadoop::ApplicationSubmissionContext context;
  const Result<ApplicationId> id = ApplicationId::Parse(body["application-id"].Needed().Text());
  if (!id.ok()) body["application-id"].Reject("must be one that new-application has given");
  *context.mutable_application_id() = rpc::ToWire(id.ok() ? *id : ApplicationId());
  context.set_application_name(body["application-name"].Text());
  if (body["application-type"].exists())
    context.set_application_type(body["application-type"].Text());
  if (body["queue"].exists()) context.set_queue(body["queue"].Text());
  if (body["priority"].Int64(-1) != -1)
    context.mutable_priority()->set_priority(body["priority"].Int32());
  *context.mutable_am_container_spec() = ReadLaunch(body["am-container-spec"]);
  context.set_unmanaged_am(body["unmanaged-AM"].Flag());
  context.set_max_app_attempts(body["max-app-attempts"].Int32());
  context.set_keep_containers_across_application_attempts(
      body["keep-containers-across-application-attempts"].Flag());
  context.set_attempt_failures_validity_interval(
      body["attempt-failures-validity-interval"].Int64(-1));
  for (const JsonReader& tag : body["application-tags"]["tag"].Items()) {
    context.add_application_tags(ToLower(tag.Text()));
  }
  context.set_node_label_expression(body["app-node-label-expression"].Text());
  *context.mutable_resource() = ReadSize(body["resource"]);
  if (const std::string label = body["am-container-node-label-expression"].Text(); !label.empty()) {
    hadoop::ResourceRequest& ask = *context.add_am_container_resource_request();
    *ask.mutable_capability() = context.resource();
    ask.set_resource_name("*");
    ask.set_num_containers(1);
    ask.set_node_label_expression(label);
  }
  return context;
}

}  // namespace heddle::resourcemanager::web
