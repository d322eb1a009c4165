#pragma once

#include <functional>
#include <thread>
#include <vector>

#include "cluster/cluster.h"
#include "resourcemanager/groups.h"
#include "rpc/net/event_loop.h"
#include "rpc/reply.h"

namespace heddle::resourcemanager {

// Drives the Cluster on a thread of its own, by the real clock.
//
// Call its methods on the main loop. Commands run on the core's thread in the order given, so they
// must capture by value. Results and effects come back to the main loop in that same order, where
// they are encoded and signed.
class Core {
 public:
  // Past this many unanswered calls, callers are told to try again.
  static constexpr int kMaxCallsInFlight = 100'000;

  using OnEffect = std::function<void(const cluster::Effect&)>;

  Core(cluster::Settings settings, Groups groups, OnEffect on_effect);
  ~Core();

  // These never change, so any thread may read them.
  const cluster::Settings& settings() const { return cluster_.state().settings; }
  const ResourceTypes& types() const { return settings().types; }
  Time start_time() const { return cluster_.state().start_time; }
  std::string_view scheduler_name() const { return settings().policy->rules().name; }

  Groups& groups() { return groups_; }
  cluster::User Identify(const std::string& name) { return {name, groups_.Of(name)}; }

  // Runs `command(cluster)`, then `done(result)`, then the command's effects.
  template <typename Command, typename Done>
  void Run(Command command, Done done) {
    loop_.Post([this, command = std::move(command), done = std::move(done)]() mutable {
      Advance();
      Settle([result = command(cluster_), done = std::move(done)]() mutable {
        done(std::move(result));
      });
    });
  }

  // Runs a command that has no result.
  void Tell(absl::AnyInvocable<void(cluster::Cluster&)> command);

  // Runs `command`, which returns a Result or a Status, and answers a call: with the failure, or
  // with what `encode` makes of the value.
  template <typename Command, typename Encode>
  void Answer(rpc::Reply reply, Command command, Encode encode) {
    if (calls_in_flight_ >= kMaxCallsInFlight) {
      return reply(Status(Code::kUnavailable, "The ResourceManager is overloaded"));
    }
    ++calls_in_flight_;
    Run(std::move(command),
        [this, reply = std::move(reply), encode = std::move(encode)](auto result) mutable {
          --calls_in_flight_;
          Respond(reply, result, encode);
        });
  }

  // Shows `visit` each application that passes `filter`, by id, until it returns false. Other
  // commands run between pages.
  void ListApplications(cluster::User viewer, cluster::ApplicationFilter filter,
                        absl::AnyInvocable<bool(const cluster::ApplicationReport&)> visit,
                        rpc::Task done, const ApplicationId& first = {});

 private:
  template <typename Encode>
  static void Respond(rpc::Reply& reply, const Status& status, Encode& encode) {
    status.ok() ? reply(encode()) : reply(status);
  }

  template <typename T, typename Encode>
  static void Respond(rpc::Reply& reply, Result<T>& result, Encode& encode) {
    result.ok() ? reply(encode(*result)) : reply(result.status());
  }

  void Advance();
  void Settle(rpc::Task reply);

  Groups groups_;
  OnEffect on_effect_;
  int calls_in_flight_ = 0;

  // These belong to the core's thread.
  cluster::Cluster cluster_;
  rpc::EventLoop loop_;
  rpc::Timer timer_{loop_};
  Time timer_deadline_ = kNever;

  std::jthread thread_;
};

}  // namespace heddle::resourcemanager
