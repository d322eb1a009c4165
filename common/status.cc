#include "common/status.h"

#include <cerrno>

namespace heddle {

Status Status::In(std::string_view context) const {
  return ok() ? *this : Error(code_, "{}: {}", context, message_);
}

Status SystemError(std::error_code error, std::string_view action) {
  return error ? Error(Code::kFailed, "Cannot {}: {}", action, error.message()) : Status();
}

Status ErrnoError(std::string_view action) {
  return Error(Code::kFailed, "Cannot {}: {}", action, std::generic_category().message(errno));
}

}  // namespace heddle
