#include "common/ids.h"

#include <limits>
#include <vector>

#include "common/text.h"

namespace heddle {
namespace {

constexpr int kSequenceBits = ContainerId::kSequenceBits;
constexpr int64_t kMaxSequence = (int64_t{1} << kSequenceBits) - 1;
constexpr int64_t kMaxEpoch = std::numeric_limits<int64_t>::max() >> kSequenceBits;

template <typename Int>
bool ParseField(std::string_view text, Int& out, int64_t max = std::numeric_limits<Int>::max()) {
  const int64_t value = ParseInt(text).value_or(-1);
  out = static_cast<Int>(value);
  return value >= 0 && value <= max;
}

}  // namespace

Result<ApplicationId> ApplicationId::Parse(std::string_view text) {
  const std::vector<std::string> fields = Split(text, '_');
  ApplicationId id;
  if (fields.size() == 3 && fields[0] == "application" &&
      ParseField(fields[1], id.cluster_timestamp_ms) && ParseField(fields[2], id.number)) {
    return id;
  }
  return Error(Code::kInvalid, "'{}' is not an id like application_1700000000000_0001",
               Truncate(text, 100));
}

std::string ApplicationId::ToString() const {
  return fmt::format("application_{}_{:04}", cluster_timestamp_ms, number);
}

std::string AttemptId::ToString() const {
  return fmt::format("appattempt_{}_{:04}_{:06}", application.cluster_timestamp_ms,
                     application.number, number);
}

Result<ContainerId> ContainerId::Parse(std::string_view text) {
  std::vector<std::string> fields = Split(text, '_');
  if (fields.size() == 5) fields.insert(fields.begin() + 1, "e0");
  ContainerId id;
  int64_t epoch = 0;
  if (fields.size() == 6 && fields[0] == "container" && fields[1].starts_with('e') &&
      ParseField(fields[1].substr(1), epoch, kMaxEpoch) &&
      ParseField(fields[2], id.attempt.application.cluster_timestamp_ms) &&
      ParseField(fields[3], id.attempt.application.number) &&
      ParseField(fields[4], id.attempt.number) && ParseField(fields[5], id.number, kMaxSequence)) {
    id.number |= epoch << kSequenceBits;
    return id;
  }
  return Error(Code::kInvalid, "'{}' is not an id like container_1700000000000_0001_01_000001",
               Truncate(text, 100));
}

std::string ContainerId::ToString() const {
  const int64_t epoch = this->epoch();
  return fmt::format("container_{}{}_{:04}_{:02}_{:06}",
                     epoch > 0 ? fmt::format("e{:02}_", epoch) : "",
                     application().cluster_timestamp_ms, application().number, attempt.number,
                     number & kMaxSequence);
}

}  // namespace heddle
