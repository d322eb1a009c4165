// YARN's ids. Their text forms are Hadoop's, since clients parse them.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/address.h"
#include "common/status.h"

namespace heddle {

// application_1700000000000_0001
struct ApplicationId {
  static Result<ApplicationId> Parse(std::string_view text);

  std::string ToString() const;
  auto operator<=>(const ApplicationId&) const = default;

  template <typename H>
  friend H AbslHashValue(H hash, const ApplicationId& id) {
    return H::combine(std::move(hash), id.cluster_timestamp_ms, id.number);
  }

  int64_t cluster_timestamp_ms = 0;  // When the ResourceManager that issued it started.
  int32_t number = 0;
};

// appattempt_1700000000000_0001_000001
struct AttemptId {
  std::string ToString() const;
  auto operator<=>(const AttemptId&) const = default;

  template <typename H>
  friend H AbslHashValue(H hash, const AttemptId& id) {
    return H::combine(std::move(hash), id.application, id.number);
  }

  ApplicationId application;
  int32_t number = 0;
};

// container_1700000000000_0001_01_000001, or container_e01_... after the first epoch.
struct ContainerId {
  static Result<ContainerId> Parse(std::string_view text);

  static constexpr int kSequenceBits = 40;

  const ApplicationId& application() const { return attempt.application; }
  int64_t epoch() const { return number >> kSequenceBits; }
  std::string ToString() const;
  auto operator<=>(const ContainerId&) const = default;

  template <typename H>
  friend H AbslHashValue(H hash, const ContainerId& id) {
    return H::combine(std::move(hash), id.attempt, id.number);
  }

  AttemptId attempt;
  int64_t number = 0;  // The epoch, above a sequence number.
};

// Where a node serves the container management protocol.
using NodeId = Address;

}  // namespace heddle
