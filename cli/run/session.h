#pragma once

#include <functional>
#include <vector>

#include "cli/client.h"

namespace heddle::cli {

// A connection that outlives ResourceManagers. Calls that are open when one is lost are never
// answered, and nor are those made before the next is found.
class Session {
 public:
  // As long as Hadoop's clients wait.
  static constexpr std::chrono::minutes kManagerWait{15};

  struct Handlers {
    std::function<void()> on_lost;
    std::function<void(const Status&)> on_found;  // Or with why it has given up.
  };

  Session(Client client, Handlers handlers);

  template <typename Request, typename Response, typename Done>
  void CallOnce(rpc::GrpcMethod<Request, Response> method, const Request& request, Done done) {
    if (!is_lost_) client_.Call(method, request, WhileConnected(std::move(done)));
  }

  // Repeats the call for as long as it is told to try again.
  template <typename Request, typename Response, typename Done>
  void Call(rpc::GrpcMethod<Request, Response> method, const Request& request, Done done) {
    CallOnce(method, request, [=, this](const Result<Response>& response) {
      if (response.status().code() != Code::kUnavailable) return done(response);
      Later([=, this] { Call(method, request, done); });
    });
  }

  // It is by the breaking of this call that it knows of a loss.
  template <typename Request, typename Response, typename OnResponse, typename OnEnd>
  void Subscribe(rpc::GrpcMethod<Request, Response> method, const Request& request,
                 OnResponse on_response, OnEnd on_end) {
    client_.Subscribe(method, request, WhileConnected(std::move(on_response)),
                      WhileConnected([this, on_end](const Status& status) {
                        status.code() == Code::kUnavailable ? Lose() : on_end(status);
                      }));
    CheckLeader();
  }

  // Runs `task` in a moment, unless this ResourceManager is lost first.
  void Later(rpc::Task task);

  // Gives up this connection, and looks for the next.
  void Lose();

 private:
  template <typename Function>
  auto WhileConnected(Function function) {
    return [this, losses = losses_, function = std::move(function)](const auto& argument) mutable {
      if (losses == losses_) function(argument);
    };
  }

  void CheckLeader();
  void Search(Time deadline);

  Client client_;
  Handlers handlers_;
  int losses_ = 0;
  bool is_lost_ = false;
  std::vector<rpc::Task> later_;
  rpc::Timer later_timer_;
  rpc::Timer link_timer_;
};

}  // namespace heddle::cli
