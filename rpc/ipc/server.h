#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "common/status.h"
#include "rpc/ipc/session.h"
#include "rpc/net/socket.h"
#include "rpc/reply.h"
#include "rpc/security/audit.h"

namespace heddle::rpc {

// Serves Hadoop IPC on one port, on the main loop. It must last as long as the loop runs.
class IpcServer {
 public:
  // Callers need a token if `find_password` is set. Otherwise `admit` decides.
  struct Options {
    std::vector<std::string> protocols;  // Java interfaces' full names. No two share a method.
    ListenAddress listen;
    size_t max_call_bytes = 0;
    PasswordLookup find_password;
    Admit admit;
  };

  explicit IpcServer(Options options) : options_(std::move(options)) {}

  // Has `owner`'s `handler` answer `method`, at once or later.
  template <typename Owner, typename Request>
  void Serve(const std::string& method, Owner* owner,
             void (Owner::*handler)(const IpcCaller&, const Request&, Reply)) {
    const bool is_change = IsChange(method);
    methods_[method] = [=](const IpcCaller& caller, std::string_view bytes, Reply reply) {
      const Result<Request> request = ParseMessage<Request>(bytes);
      if (!request.ok()) return reply(request.status());
      if (caller.token_identifier.empty()) {
        reply = Audited({"ipc", method, caller, SubjectOf(*request)}, is_change, std::move(reply));
      }
      (owner->*handler)(caller, *request, std::move(reply));
    };
  }

  // Returns the port.
  Result<int> Listen();

  // Unless it is ok, `excuse` answers the calls of methods that are not served.
  void set_excuse(Status excuse) { excuse_ = std::move(excuse); }

  // While it holds, what callers send is left waiting.
  void Hold(bool holds);

 private:
  class Client;

  static bool IsChange(const std::string& method);
  void Accept(UniqueFd socket);
  void Dispatch(const IpcCaller& caller, const IpcCall& call, Reply reply) const;

  Options options_;
  std::map<std::string, std::function<void(const IpcCaller&, std::string_view, Reply)>, std::less<>>
      methods_;
  std::unique_ptr<Listener> listener_;
  Status excuse_;
  bool holds_ = false;
  std::vector<Task> after_hold_;
};

}  // namespace heddle::rpc
