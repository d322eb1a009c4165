// How every fallible function in Heddle reports failure.

#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <fmt/core.h>

namespace heddle {

// Hadoop's clients act on the class of an exception, so each class that they tell apart has a code.
enum class Code {
  kOk,
  kFailed,       // Something outside the caller's request went wrong.
  kInvalid,      // The request is wrong, in a way that no code below names.
  kUnsupported,  // The request is sound, but Heddle does not serve it.
  kUnavailable,  // Nothing was done. The same request may succeed later.
  kAborted,
  kDenied,     // The caller may not connect, or is not who it claims to be.
  kForbidden,  // An access control list refuses the caller.
  kInvalidToken,
  kApplicationNotFound,
  kAttemptNotFound,
  kContainerNotFound,
  kMasterNotRegistered,
  kInvalidMasterRequest,
  kInvalidResourceRequest,
  kInvalidLabel,
  kInvalidBlacklist,
  kInvalidRelease,
  kInvalidContainer,
  kInvalidAuxService,
  kNodeNotReady,
  kStandby,  // Another ResourceManager may serve it.
};

// Success, or a code with a message that is fit to show to a user.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Code code, std::string message) : code_(code), message_(std::move(message)) {}

  bool ok() const { return code_ == Code::kOk; }
  Code code() const { return code_; }
  const std::string& message() const { return message_; }

  // The same status, with "`context`: " before its message if it is a failure.
  Status In(std::string_view context) const;

 private:
  Code code_ = Code::kOk;
  std::string message_;
};

template <typename... Args>
Status Error(Code code, fmt::format_string<Args...> format, Args&&... args) {
  return {code, fmt::format(format, std::forward<Args>(args)...)};
}

// "Cannot `action`: <the system's words>", or success if `error` is clear.
Status SystemError(std::error_code error, std::string_view action);

// The same, for a call that has just failed and set errno.
Status ErrnoError(std::string_view action);

// A value, or the failure that stands in its place.
template <typename T>
class [[nodiscard]] Result {
 public:
  // Both convert implicitly, so that a function can return either.
  Result(T value) : value_(std::move(value)) {}            // NOLINT(google-explicit-constructor)
  Result(Status failure) : status_(std::move(failure)) {}  // NOLINT(google-explicit-constructor)

  bool ok() const { return value_.has_value(); }
  const Status& status() const { return status_; }

  // These require ok().
  T& operator*() { return value_.value(); }
  const T& operator*() const { return value_.value(); }
  T* operator->() { return &value_.value(); }
  const T* operator->() const { return &value_.value(); }

 private:
  Status status_;
  std::optional<T> value_;
};

template <typename T>
concept Printable = requires(const T& value) {
  { value.ToString() } -> std::same_as<std::string>;
};

}  // namespace heddle

// Anything with a ToString() can stand in a format string.
template <heddle::Printable T>
struct fmt::formatter<T> {
  static constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }
  static auto format(const T& value, fmt::format_context& context) {
    return fmt::format_to(context.out(), "{}", value.ToString());
  }
};

#define RETURN_IF_ERROR(expression)                               \
  do {                                                            \
    if (::heddle::Status failure = (expression); !failure.ok()) { \
      return failure;                                             \
    }                                                             \
  } while (false)

// ASSIGN_OR_RETURN(const int port, ParsePort(text));
#define ASSIGN_OR_RETURN(target, expression) \
  HEDDLE_ASSIGN_OR_RETURN(HEDDLE_CONCAT(result_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` is a declaration.
#define HEDDLE_ASSIGN_OR_RETURN(result, target, expression) \
  auto result = (expression);                               \
  if (!result.ok()) return result.status();                 \
  target = std::move(*result)
// NOLINTEND(bugprone-macro-parentheses)
#define HEDDLE_CONCAT(a, b) HEDDLE_PASTE(a, b)
#define HEDDLE_PASTE(a, b) a##b
