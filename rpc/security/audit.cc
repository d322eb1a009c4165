#include "rpc/security/audit.h"

#include <fcntl.h>

#include <mutex>
#include <nlohmann/json.hpp>

#include <fmt/chrono.h>
#include <glog/logging.h>

#include "common/text.h"
#include "proto/heddle/api.pb.h"
#include "rpc/net/event_loop.h"

namespace heddle::rpc {
namespace {

constexpr int kMaxRefusalsPerSecond = 100;
constexpr size_t kMaxFieldBytes = 1000;

struct Log {
  std::mutex mutex;
  UniqueFd file;
  Time second;
  int refusals = 0;  // In that second.
  int64_t left_out = 0;
};

Log& TheLog() {
  static auto* const kLog = new Log;
  return *kLog;
}

}  // namespace

Status OpenAuditLog(const fs::path& file) {
  if (file.empty()) return {};
  ASSIGN_OR_RETURN(TheLog().file, Open(file, O_WRONLY | O_CREAT | O_APPEND));
  return {};
}

void AuditEntry::Write(const Status& outcome) const {
  Log& log = TheLog();
  const std::lock_guard lock(log.mutex);
  const auto second = std::chrono::floor<std::chrono::seconds>(WallClock());
  if (std::exchange(log.second, second) != second) log.refusals = 0;
  if (!outcome.ok() && ++log.refusals > kMaxRefusalsPerSecond) {
    ++log.left_out;
    return;
  }
  nlohmann::ordered_json line = {
      {"time", fmt::format("{:%FT%T}Z", fmt::gmtime(second.time_since_epoch().count()))},
      {"outcome", outcome.ok() ? "done" : "refused"},
      {"via", via}};
  for (const auto& [name, value] : {std::pair("call", &call),
                                    {"user", &caller.user},
                                    {"proxy", &caller.proxy},
                                    {"address", &caller.address},
                                    {"subject", &subject},
                                    {"reason", &outcome.message()}}) {
    if (!value->empty()) line[name] = Truncate(*value, kMaxFieldBytes);
  }
  if (log.left_out > 0) line["refusals_left_out"] = std::exchange(log.left_out, 0);
  const std::string text = line.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  if (!log.file.valid() || !WriteAll(log.file.get(), text + "\n").ok())
    LOG(INFO) << "Audit: " << text;
}

void AuditEntry::WriteIfRefused(const Status& outcome) const {
  const Code code = outcome.code();
  if (code == Code::kDenied || code == Code::kForbidden || code == Code::kInvalidToken)
    Write(outcome);
}

Reply Audited(AuditEntry entry, bool is_change, Reply reply) {
  return Reply([entry = std::move(entry), is_change, reply = std::move(reply)](
                   const Message* response, const Status& failure) mutable {
    if (const auto* submitted = dynamic_cast<const v1::SubmitResponse*>(response)) {
      entry.subject = submitted->application_id();
    }
    response != nullptr&& is_change ? entry.Write({}) : entry.WriteIfRefused(failure);
    response != nullptr ? reply(*response) : reply(failure);
  });
}

}  // namespace heddle::rpc
