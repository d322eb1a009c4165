#pragma once

#include <string>

#include "common/status.h"

namespace heddle::rpc {

// The Java class that a Hadoop client should throw. The class decides whether the client retries:
// only kUnavailable, kNodeNotReady and kStandby are retried.
std::string ExceptionClass(Code code);

}  // namespace heddle::rpc
