#pragma once

#include <utility>

#include <absl/functional/any_invocable.h>
#include <google/protobuf/message_lite.h>

#include "common/status.h"

namespace heddle::rpc {

using Message = google::protobuf::MessageLite;

// The way back to a caller, over Hadoop IPC or gRPC. Use it once, on the main loop.
class Reply {
 public:
  // Gets the response, or null and the failure.
  using Sink = absl::AnyInvocable<void(const Message*, const Status&)>;

  explicit Reply(Sink sink) : sink_(std::move(sink)) {}

  void operator()(const Message& response) { sink_(&response, {}); }
  void operator()(const Status& failure) { sink_(nullptr, failure); }

  template <typename Response>
  void operator()(const Result<Response>& result) {
    sink_(result.ok() ? &*result : nullptr, result.status());
  }

 private:
  Sink sink_;
};

// `bytes` as a `T`, or a failure that names the type.
template <typename T>
Result<T> ParseMessage(std::string_view bytes) {
  T message;
  if (message.ParsePartialFromArray(bytes.data(), static_cast<int>(bytes.size())) &&
      message.IsInitialized()) {
    return message;
  }
  return Error(Code::kInvalid, "The bytes sent are not a valid {}", message.GetTypeName());
}

}  // namespace heddle::rpc
