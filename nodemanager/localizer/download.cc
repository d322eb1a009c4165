#include "nodemanager/localizer/download.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <memory>

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "common/keys.h"

namespace heddle::nodemanager {
namespace {

// NOLINTBEGIN(google-runtime-int): libcurl's options are longs.
constexpr long kConnectSeconds = 10;
constexpr long kStallSeconds = 60;
constexpr long kBufferBytes = 512 << 10;
constexpr long kMaxRedirects = 10;
constexpr size_t kMaxBodyBytes = 64 << 20;

int StatusOf(CURL* handle) {
  long status = 0;
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
  return static_cast<int>(status);
}
// NOLINTEND(google-runtime-int)

struct Transfer {
  static size_t Write(char* data, size_t /*one*/, size_t size, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    transfer.fault = transfer.Take({data, size});
    return transfer.fault.ok() ? size : 0;
  }

  static size_t Read(char* data, size_t /*one*/, size_t size, void* self) {
    const UniqueFd& upload = static_cast<Transfer*>(self)->upload;
    const ssize_t count = upload.valid() ? read(upload.get(), data, size) : 0;
    return count < 0 ? CURL_READFUNC_ABORT : count;
  }

  static int Poll(void* self, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return static_cast<Transfer*>(self)->limits.stop.stop_requested() ? 1 : 0;
  }

  Status Take(std::string_view data) {
    if (!file.valid() || StatusOf(handle) != 200) {
      body += data;
      return body.size() > kMaxBodyBytes ? Status(Code::kFailed, "The answer is too long")
                                         : Status();
    }
    written += std::ssize(data);
    if (written <= limits.max_bytes) return WriteAll(file.get(), data);
    return Error(Code::kInvalid, "It is larger than {} allows", keys::kMaxUnpackedSize.name);
  }

  CURL* handle;
  const UnpackLimits& limits;
  UniqueFd file;
  UniqueFd upload;
  int64_t written = 0;
  std::string body;
  Status fault;
};

}  // namespace

void PrepareDownloads() { curl_global_init(CURL_GLOBAL_DEFAULT); }

Result<HttpAnswer> Get(const Download& download, const UnpackLimits& limits) {
  thread_local const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> kHandle(curl_easy_init(),
                                                                                 curl_easy_cleanup);
  CURL* const handle = kHandle.get();
  Transfer transfer{handle, limits};
  if (!download.file.empty()) {
    ASSIGN_OR_RETURN(transfer.file, Open(download.file, O_WRONLY | O_CREAT | O_TRUNC));
  }
  curl_off_t upload_bytes = 0;
  if (download.upload && !download.upload->empty()) {
    ASSIGN_OR_RETURN(OpenedFile file, OpenRegularFile(*download.upload));
    transfer.upload = std::move(file.fd);
    upload_bytes = static_cast<curl_off_t>(file.size);
  }
  static curl_slist* const kUploadHeaders =
      curl_slist_append(nullptr, "Content-Type: application/octet-stream");
  if (download.upload) {
    curl_easy_setopt(handle, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, kUploadHeaders);
    curl_easy_setopt(handle, CURLOPT_INFILESIZE_LARGE, upload_bytes);
    curl_easy_setopt(handle, CURLOPT_READFUNCTION, Transfer::Read);
    curl_easy_setopt(handle, CURLOPT_READDATA, &transfer);
  }
  std::array<char, CURL_ERROR_SIZE> error{};
  curl_easy_setopt(handle, CURLOPT_URL, download.url.c_str());
  curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(handle, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(handle, CURLOPT_MAXREDIRS, kMaxRedirects);
  if (!download.may_use_proxy) curl_easy_setopt(handle, CURLOPT_PROXY, "");
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, kStallSeconds);
  curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, kBufferBytes);
  curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, error.data());
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, Transfer::Write);
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, &transfer);
  curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, Transfer::Poll);
  curl_easy_setopt(handle, CURLOPT_XFERINFODATA, &transfer);
  const CURLcode code = curl_easy_perform(handle);
  const int status = StatusOf(handle);
  curl_easy_reset(handle);

  RETURN_IF_ERROR(transfer.fault);
  if (code == CURLE_OK) return HttpAnswer{status, std::move(transfer.body)};
  const bool is_lasting = code == CURLE_ABORTED_BY_CALLBACK || code == CURLE_UNSUPPORTED_PROTOCOL ||
                          code == CURLE_URL_MALFORMAT || code == CURLE_TOO_MANY_REDIRECTS ||
                          code == CURLE_PEER_FAILED_VERIFICATION;
  return Status(is_lasting ? Code::kFailed : Code::kUnavailable,
                error[0] != 0 ? error.data() : curl_easy_strerror(code));
}

std::string EscapeUrl(std::string_view text) {
  return boost::urls::encode(text, boost::urls::unreserved_chars + '/');
}

}  // namespace heddle::nodemanager
