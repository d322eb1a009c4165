#pragma once

#include <functional>
#include <thread>
#include <vector>

#include "cluster/cluster.h"
#include "resourcemanager/access/gate.h"
#include "resourcemanager/links.h"
#include "resourcemanager/store/journal.h"
#include "rpc/net/event_loop.h"
#include "rpc/net/outbox.h"
#include "rpc/reply.h"

namespace heddle::resourcemanager {

// Drives the Cluster on a thread of its own, by the real clock.
//
// Call its methods on the main loop. Commands run on the core's thread in the order given, so they
// must capture by value. Results and effects come back to the main loop in that same order, where
// they are encoded and signed, but only once the store has what they depend on.
class Core {
 public:
  // Past this many unanswered calls, callers are told to try again.
  static constexpr int kMaxCallsInFlight = 100'000;

  using OnEffect = std::function<void(const cluster::Effect&)>;

  // `stored` is what `store` holds. With no store, it and `epoch` are ignored. Once `is_leader` has
  // said no, results and effects are dropped.
  Core(cluster::Settings settings, Links links, Gate& gate, std::unique_ptr<rpc::Store> store,
       int64_t epoch, cluster::Changes stored, std::function<bool()> is_leader, OnEffect on_effect);
  ~Core();

  // These never change, so any thread may read them.
  const cluster::Settings& settings() const { return cluster_.state().settings; }
  const ResourceTypes& types() const { return settings().types; }
  Time start_time() const { return cluster_.state().start_time; }
  std::string_view scheduler_name() const { return settings().policy->rules().name; }
  const Links& links() const { return links_; }

  bool has_store() const { return has_store_; }
  const Status& store_fault() const { return store_fault_; }
  Status CheckStorable(const cluster::Submission& submission) const;

  Gate& gate() { return gate_; }
  cluster::User Identify(const rpc::Caller& caller) { return gate_.Identify(caller); }

  // Runs `command(cluster)`, then `done(result)`, then the command's effects.
  template <typename Command, typename Done>
  void Run(Command command, Done done) {
    RunAndStore(std::move(command), [done = std::move(done)](auto result, const Status&) mutable {
      done(std::move(result));
    });
  }

  // For state that is not the Cluster's. Later results wait for it too.
  void Save(rpc::Writes writes) {
    journal_.Commit(std::move(writes), [](const Status&) {});
  }

  // Runs a command that has no result.
  void Tell(absl::AnyInvocable<void(cluster::Cluster&)> command);

  // Runs `command`, which returns a Result or a Status, and answers a call: with the failure, or
  // with what `encode` makes of the value.
  template <typename Reply, typename Command, typename Encode>
  void Answer(Reply reply, Command command, Encode encode) {
    if (calls_in_flight_ >= kMaxCallsInFlight) {
      return reply(Status(Code::kUnavailable, "The ResourceManager is overloaded"));
    }
    ++calls_in_flight_;
    RunAndStore(std::move(command), [this, reply = std::move(reply), encode = std::move(encode)](
                                        auto result, const Status& stored) mutable {
      --calls_in_flight_;
      stored.ok() ? Respond(reply, result, encode) : reply(stored);
    });
  }

  // Shows `visit` each application that passes `filter`, by id, until it returns false. Other
  // commands run between pages.
  void ListApplications(cluster::User viewer, cluster::ApplicationFilter filter,
                        absl::AnyInvocable<bool(const cluster::ApplicationReport&)> visit,
                        rpc::Task done, const ApplicationId& first = {});

 private:
  template <typename Command, typename Done>
  void RunAndStore(Command command, Done done) {
    commands_.Post([this, command = std::move(command), done = std::move(done)]() mutable {
      Advance();
      Settle([result = command(cluster_), done = std::move(done)](const Status& stored) mutable {
        done(std::move(result), stored);
      });
    });
  }

  template <typename Encode>
  static void Respond(auto& reply, const Status& status, Encode& encode) {
    status.ok() ? reply(encode()) : reply(status);
  }

  template <typename T, typename Encode>
  static void Respond(auto& reply, Result<T>& result, Encode& encode) {
    result.ok() ? reply(encode(*result)) : reply(result.status());
  }

  void Advance();
  void Settle(Journal::Done reply);
  void Publish(const cluster::Changes& changes, Journal::Done reply,
               std::vector<cluster::Effect> effects);
  void CarryAfterFault(const cluster::effect::StartContainer& start);
  void OnStoreHealth(const Status& fault);

  const Links links_;
  Gate& gate_;
  std::function<bool()> is_leader_;
  OnEffect on_effect_;
  int calls_in_flight_ = 0;
  Status store_fault_;
  const bool has_store_;
  const size_t max_record_bytes_;
  Journal journal_;

  rpc::EventLoop loop_;
  rpc::Outbox commands_{rpc::EventLoop::Main(), loop_};

  // These belong to the core's thread.
  cluster::Cluster cluster_;
  rpc::Outbox results_{loop_, rpc::EventLoop::Main()};
  rpc::Timer timer_{loop_};
  Time timer_deadline_ = kNever;

  std::jthread thread_;
};

}  // namespace heddle::resourcemanager
