#include "cli/run/task_output.h"

#include <unistd.h>

#include "cli/output.h"
#include "rpc/grpc/methods.h"

namespace heddle::cli {
namespace {

constexpr std::chrono::seconds kNodeWait{30};
constexpr size_t kMaxLineBytes = 16 << 20;  // A longer line is written in pieces.

}  // namespace

TaskOutput::TaskOutput(Session& session, const v1::Container& container, Style style,
                       absl::AnyInvocable<void(const Status&)> done)
    : session_(session), style_(std::move(style)), done_(std::move(done)) {
  request_.set_node(container.node());
  request_.set_container_id(container.id());
  request_.set_follow(true);
  Read();
}

void TaskOutput::OnTaskEnded(int exit_status) {
  // If the cluster has ended it, that may be because its node has gone for good.
  patience_ = exit_status < 0 ? Duration() : kNodeWait;
  failing_since_.reset();
}

void TaskOutput::Resume() {
  failing_since_.reset();
  if (is_reading_) Read();
}

void TaskOutput::Read() {
  is_reading_ = true;
  session_.CallOnce(rpc::methods::kReadLogs, request_, std::bind_front(&TaskOutput::OnRead, this));
}

void TaskOutput::OnRead(const Result<v1::ReadLogsResponse>& response) {
  const Time since = failing_since_.value_or(rpc::Now());
  if (!response.ok() && rpc::Now() - since < patience_.value_or(Duration::max())) {
    failing_since_ = since;
    return session_.Later([this] { Read(); });
  }
  is_reading_ = false;
  failing_since_.reset();
  const bool at_end = !response.ok() || response->end();
  if (response.ok()) {
    for (const auto& chunk : response->chunks()) {
      (*request_.mutable_offsets())[chunk.file()] += chunk.data().size();
      if (chunk.file() == "stdout") unwritten_[STDOUT_FILENO] += chunk.data();
      if (chunk.file() == "stderr") unwritten_[STDERR_FILENO] += chunk.data();
    }
  }
  WriteLater(STDOUT_FILENO, TakeWritable(STDOUT_FILENO, at_end), [] {});
  WriteLater(STDERR_FILENO, TakeWritable(STDERR_FILENO, at_end),
             [this, at_end, status = response.status()] {
               at_end ? std::exchange(done_, nullptr)(status) : Read();
             });
}

std::string TaskOutput::TakeWritable(int fd, bool at_end) {
  std::string& pending = unwritten_[fd];
  std::string text;
  if (style_.whole_lines && !pending.empty()) {
    const bool flush = at_end || pending.size() > kMaxLineBytes;
    if (flush && !pending.ends_with('\n')) pending.push_back('\n');
    size_t start = 0;
    for (size_t end = 0; (end = pending.find('\n', start)) != std::string::npos; start = end + 1) {
      text.append(style_.prefix).append(pending, start, end + 1 - start);
    }
    pending.erase(0, start);
  } else {
    text.swap(pending);
  }
  return text;
}

}  // namespace heddle::cli
