// No request may name a file outside its job's output, or make the server hold much of it.

#include <glog/logging.h>

#include "common/files.h"
#include "fuzz/target.h"
#include "nodemanager/shuffle/request.h"

namespace heddle::fuzz {

std::vector<std::string> Seeds() {
  return {
      "GET /mapOutput?job=job_1_0001&reduce=2&map=attempt_1,attempt%5F2&keepAlive=true HTTP/1.1\r\n"
      "name: mapreduce\r\nversion: 1.0.0\r\nUrlHash: aGFzaA==\r\nContent-Length: 0\r\n\r\n"};
}

bool Run(std::string_view input) {
  std::string buffer(input);
  for (bool accepted = false;; accepted = true) {
    const auto request = nodemanager::TakeShuffleRequest(buffer);
    if (!request.ok()) return accepted;
    if (!*request) {
      CHECK(buffer.size() <= nodemanager::ShuffleRequest::kMaxBytes);
      return accepted;
    }
    CHECK((*request)->reduce >= 0);
    for (const std::string& map : (*request)->maps) {
      CHECK((fs::path("/output") / map).lexically_normal().parent_path() == "/output");
    }
  }
}

}  // namespace heddle::fuzz
