#include "nodemanager/shuffle/request.h"

#include <algorithm>

#include <boost/url/parse.hpp>

#include "common/text.h"
#include "rpc/http/request.h"

namespace heddle::nodemanager {
namespace {

bool IsPlainName(const std::string& name) {
  return name != "." && name != ".." && name.find('/') == std::string::npos &&
         name.find('\0') == std::string::npos;
}

Status ReadQuery(ShuffleRequest& request) {
  const auto url = boost::urls::parse_origin_form(request.target);
  if (!url) return {Code::kInvalid, "The request's target is not a URL"};
  int64_t reduce = -1;
  for (const auto& parameter : url->params()) {
    if (parameter.key == "job") request.job = parameter.value;
    if (parameter.key == "reduce") reduce = ParseInt(parameter.value).value_or(-1);
    if (parameter.key == "keepAlive") request.keep_alive = ToLower(parameter.value) == "true";
    if (parameter.key == "map") {
      std::ranges::move(Split(parameter.value, ','), std::back_inserter(request.maps));
    }
  }
  if (request.job.empty() || request.maps.empty() || reduce < 0 || reduce > INT32_MAX) {
    return {Code::kInvalid, "The request needs a job, a map and a reduce from 0 up"};
  }
  request.reduce = static_cast<int32_t>(reduce);
  if (std::ranges::all_of(request.maps, IsPlainName)) return {};
  return {Code::kInvalid, "A map's id must be a plain name"};
}

}  // namespace

Result<std::optional<ShuffleRequest>> TakeShuffleRequest(std::string& input) {
  ASSIGN_OR_RETURN(const auto head, rpc::TakeHttpRequest(input, ShuffleRequest::kMaxBytes));
  if (!head) return std::optional<ShuffleRequest>();
  if (head->method != "GET") return Status(Code::kUnsupported, "Only GET is served");
  if (head->has_body) return Status(Code::kInvalid, "The request must have no body");
  if (head->Header("name") != "mapreduce" || head->Header("version") != "1.0.0") {
    return Status(Code::kInvalid, "Incompatible shuffle request version");
  }
  ShuffleRequest request{.target = head->target, .url_hash = head->Header("urlhash")};
  RETURN_IF_ERROR(ReadQuery(request));
  if (request.url_hash.empty()) return Status(Code::kDenied, "The request has no UrlHash");
  return std::optional(std::move(request));
}

}  // namespace heddle::nodemanager
