// gRPC, seen from the main loop. Every call is a stream of bytes both ways, which is also all that
// a unary call is on the wire. That keeps gRPC's headers, and generated stubs, out of other files.

#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <absl/functional/any_invocable.h>

#include "common/status.h"
#include "rpc/reply.h"

namespace heddle::rpc {

// One call, from either side. It lives at least until it ends. After that, writes do nothing.
class GrpcStream {
 public:
  using OnMessage = absl::AnyInvocable<void(std::string_view)>;
  using OnEnd = absl::AnyInvocable<void(const Status&)>;

  virtual ~GrpcStream() = default;

  // Call it once. `on_end` comes last, whichever side ends the call, and both are then dropped.
  virtual void Listen(OnMessage on_message, OnEnd on_end) = 0;

  virtual void Write(const Message& message) = 0;

  // Follows what has been written. A server ends the call with `status`. A client only says that
  // it has no more to send.
  virtual void Finish(const Status& status) = 0;

  virtual void Cancel() = 0;
};

// A method's path, with its types.
template <typename Request, typename Response>
struct GrpcMethod {
  std::string_view path;
  bool is_change = false;  // The audit log has its successes too.
};

}  // namespace heddle::rpc
