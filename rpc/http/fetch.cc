#include "rpc/http/fetch.h"

#include <curl/curl.h>

#include <memory>

#include "common/text.h"

namespace heddle::rpc {
namespace {

using List = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

void Append(List& list, const std::string& line) {
  list.reset(curl_slist_append(list.release(), line.c_str()));
}

size_t Gather(char* data, size_t /*one*/, size_t size, void* body) {
  return static_cast<std::string*>(body)->append(data, size).size() > Fetch::kMaxBodyBytes ? 0
                                                                                           : size;
}

void ReadHead(CURL* handle, Fetch::Answer& answer) {
  long status = 0;  // NOLINT(google-runtime-int): libcurl's type.
  const char* redirect = nullptr;
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo(handle, CURLINFO_REDIRECT_URL, &redirect);
  answer.status = static_cast<int>(status);
  if (redirect != nullptr) answer.redirect = redirect;
  for (curl_header* header = curl_easy_nextheader(handle, CURLH_HEADER, -1, nullptr);
       header != nullptr; header = curl_easy_nextheader(handle, CURLH_HEADER, -1, header)) {
    answer.headers[ToLower(header->name)] = header->value;
  }
}

}  // namespace

Result<Fetch::Answer> Fetch::Run() const {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> owner(curl_easy_init(),
                                                                  curl_easy_cleanup);
  CURL* const handle = owner.get();
  List lines(nullptr, curl_slist_free_all);
  for (const auto& [name, value] : headers) Append(lines, fmt::format("{}: {}", name, value));
  List route(nullptr, curl_slist_free_all);
  Append(route, address.find(':') == std::string::npos ? fmt::format("::{}:", address)
                                                       : fmt::format("::[{}]:", address));
  Answer answer;
  curl_easy_setopt(handle, CURLOPT_URL, url.c_str());
  curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(handle, CURLOPT_CONNECT_TO, route.get());
  curl_easy_setopt(handle, CURLOPT_PROXY, "");
  if (!source.empty()) curl_easy_setopt(handle, CURLOPT_INTERFACE, ("host!" + source).c_str());
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, lines.get());
  if (method != "GET") {
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, method.c_str());
    curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, body.data());
  }
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle, CURLOPT_TIMEOUT, kTimeoutSeconds * 1L);
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, Gather);
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, &answer.body);
  const CURLcode code = curl_easy_perform(handle);
  if (code == CURLE_WRITE_ERROR) {
    return Error(Code::kFailed, "The answer is over {} MiB", kMaxBodyBytes >> 20);
  }
  if (code != CURLE_OK) return Status(Code::kUnavailable, curl_easy_strerror(code));
  ReadHead(handle, answer);
  return answer;
}

}  // namespace heddle::rpc
