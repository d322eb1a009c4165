#include "cli/run/master.h"

#include <unistd.h>

#include <csignal>
#include <map>
#include <set>

#include "cli/output.h"
#include "cli/run/task_output.h"
#include "common/container_exit.h"
#include "common/shell_status.h"
#include "common/text.h"
#include "rpc/convert.h"
#include "rpc/grpc/methods.h"

namespace heddle::cli {
namespace {

namespace methods = rpc::methods;

constexpr std::chrono::seconds kAllocateWait{30};
constexpr std::chrono::seconds kPatience{2};  // Before saying why nothing happens.
constexpr std::chrono::seconds kWaitInDoubt{1};

class Master {
 public:
  Master(Client client, const RunOptions& options, v1::Command command, v1::Ask ask)
      : session_(std::move(client), {std::bind_front(&Master::OnManagerLost, this),
                                     std::bind_front(&Master::OnManagerFound, this)}),
        options_(options),
        command_(std::move(command)),
        ask_(std::move(ask)) {}

  Result<int> Run() {
    loop_.OnSignals({SIGINT, SIGTERM}, std::bind_front(&Master::Interrupt, this));
    Submit();
    loop_.Run();
    if (signal_ != 0) return kSignalBase + signal_;
    RETURN_IF_ERROR(failure_);
    return failed_tasks_.empty() ? 0 : failed_tasks_.begin()->second;
  }

 private:
  struct Task {
    int index = 0;
    v1::Container container;
    std::unique_ptr<TaskOutput> output;
    bool output_done = false;
    bool has_run = true;  // If not, its index goes to another container.
    std::optional<v1::AllocateResponse::Completed> end;
  };

  // A failure gives up the job.
  template <typename Request, typename Response>
  void Call(rpc::GrpcMethod<Request, Response> method, const Request& request,
            void (Master::*next)(const Response&)) {
    session_.Call(method, request, [this, next](const Result<Response>& response) {
      response.ok() ? (this->*next)(*response) : GiveUp(response.status());
    });
  }

  // If an answer is lost, the application that it named runs nothing, and expires.
  void Submit() {
    v1::SubmitRequest request;
    request.set_name(
        rpc::ValidUtf8(options_.name.empty() ? Join(options_.command, " ") : options_.name));
    request.set_queue(rpc::ValidUtf8(options_.queue));
    request.set_label(rpc::ValidUtf8(options_.label_expression));
    request.set_priority(options_.priority);
    for (const std::string& tag : options_.tags) request.add_tags(rpc::ValidUtf8(tag));
    session_.CallOnce(methods::kSubmit, request,
                      [this](const Result<v1::SubmitResponse>& response) {
                        if (response.status().code() == Code::kUnavailable) return session_.Lose();
                        response.ok() ? OnSubmitted(*response) : GiveUp(response.status());
                      });
  }

  void OnSubmitted(const v1::SubmitResponse& response) {
    id_ = response.application_id();
    token_ = response.master_token();
    if (signal_ != 0) return Kill("it was interrupted");
    Enter();
  }

  void Enter() {
    v1::WatchRequest watch;
    watch.set_application_id(id_);
    watch.set_kill_on_disconnect(true);
    session_.Subscribe(methods::kWatch, watch, std::bind_front(&Master::OnChanged, this),
                       std::bind_front(&Master::OnWatchEnded, this));
    v1::RegisterRequest request;
    request.set_token(token_);
    Call(methods::kRegister, request, &Master::OnRegistered);
  }

  void OnManagerLost() {
    if (signal_ != 0 || gave_up_) return loop_.Stop();
    RemarkLater("lost the ResourceManager. Any tasks go on while this waits for it");
  }

  void OnManagerFound(const Status& status) {
    if (status.ok()) return id_.empty() ? Submit() : Enter();
    failure_ = status.In("Lost the ResourceManager");
    loop_.Stop();
  }

  void OnRegistered(const v1::RegisterResponse& /*response*/) {
    for (auto& [id, task] : tasks_) {
      if (task.output != nullptr) task.output->Resume();
      if (task.end && task.output == nullptr) Follow(task);
      if (!task.end) in_doubt_.insert(id);
    }
    Reconcile({in_doubt_.begin(), in_doubt_.end()});
    must_ask_ = true;
    Allocate(0);
    ExplainWaiting("");
    FinishIfDone();
  }

  void Allocate(int32_t response_id, const std::vector<std::string>& spare = {}) {
    v1::AllocateRequest request;
    request.set_token(token_);
    request.set_response_id(response_id);
    request.set_progress(static_cast<float>(tasks_ended_) / static_cast<float>(options_.tasks));
    request.mutable_wait()->set_seconds((in_doubt_.empty() ? kAllocateWait : kWaitInDoubt).count());
    request.mutable_release()->Assign(spare.begin(), spare.end());
    if (std::exchange(must_ask_, false)) {
      *request.add_asks() = ask_;
      request.mutable_asks(0)->set_count(TasksToStart());
    }
    Call(methods::kAllocate, request, &Master::OnAllocated);
  }

  int TasksToStart() const {
    return options_.tasks - next_index_ + static_cast<int>(unstarted_.size());
  }

  // The orders to start some of these may have died with the last ResourceManager.
  void Reconcile(const std::vector<std::string>& ids) {
    v1::ReconcileRequest request;
    request.set_token(token_);
    for (const std::string& id : ids) {
      if (in_doubt_.contains(id)) *request.add_containers() = tasks_.at(id).container;
    }
    if (request.containers().empty()) return;
    session_.Call(methods::kReconcile, request, [this, ids](const auto& response) {
      response.ok() ? OnReconciled(ids, *response) : GiveUp(response.status());
    });
  }

  void OnReconciled(const std::vector<std::string>& ids, const v1::ReconcileResponse& response) {
    const std::set<std::string> lost(response.lost().begin(), response.lost().end());
    const std::set<std::string> unknown(response.unknown().begin(), response.unknown().end());
    for (const std::string& id : ids) {
      if (!in_doubt_.contains(id) || unknown.contains(id)) continue;
      Task& task = tasks_.at(id);
      if (task.output == nullptr) Follow(task);
      if (lost.contains(id)) {
        Investigate(task.container, "Container was lost while the ResourceManager was down");
      } else {
        in_doubt_.erase(id);
      }
    }
    if (!unknown.empty())
      session_.Later([this, unknown] { Reconcile({unknown.begin(), unknown.end()}); });
  }

  // Ends a container that is lost, and learns whether it ever ran. A node makes a container's log
  // folder before it starts anything.
  void Investigate(const v1::Container& container, const std::string& why) {
    in_doubt_.insert(container.id());
    v1::ListLogsRequest request;
    request.set_node(container.node());
    request.set_application_id(id_);
    session_.CallOnce(
        methods::kListLogs, request, [this, why, id = container.id()](const auto& logs) {
          v1::AllocateResponse::Completed end;
          end.set_container_id(id);
          end.set_exit_status(ContainerExit::kAborted);
          end.set_diagnostics(why);
          OnEnded(end, /*has_run=*/!logs.ok() || std::ranges::count(logs->container_ids(), id) > 0);
        });
  }

  // Says why, whenever no task runs and the reason is not the one `said` last.
  void ExplainWaiting(const std::string& said) {
    patience_.After(kPatience, [this, said] {
      if (!tasks_.empty()) return ExplainWaiting("");
      v1::GetRequest get;
      get.set_application_id(id_);
      session_.CallOnce(methods::kGet, get,
                        [this, said](const Result<v1::Application>& application) {
                          if (!application.ok() || application->state() != v1::RUNNING) return;
                          const v1::WaitReason& reason = application->reason();
                          const std::string why = reason.kind() + reason.setting();
                          if (!why.empty() && why != said) RemarkLater(id_ + ": " + reason.text());
                          ExplainWaiting(why);
                        });
    });
  }

  void OnAllocated(const v1::AllocateResponse& response) {
    if (!response.new_token().empty()) token_ = response.new_token();
    std::vector<std::string> spare;
    for (const v1::Container& container : response.granted()) {
      if (TasksToStart() > 0) {
        StartTask(container);
      } else {
        spare.push_back(container.id());
      }
    }
    for (const auto& completed : response.completed()) {
      const auto task = tasks_.find(completed.container_id());
      if (task != tasks_.end() && !task->second.end &&
          completed.exit_status() == ContainerExit::kAborted) {
        Investigate(task->second.container,
                    completed.diagnostics());  // Its order may have died with its node.
      } else {
        OnEnded(completed, /*has_run=*/true);
      }
    }
    if (tasks_ended_ < options_.tasks) Allocate(response.response_id(), spare);
  }

  void OnEnded(const v1::AllocateResponse::Completed& end, bool has_run) {
    const auto found = tasks_.find(end.container_id());
    if (found == tasks_.end() || found->second.end) return;  // A new ResourceManager may repeat it.
    Task& task = found->second;
    task.end = end;
    task.has_run = has_run;
    if (has_run) {
      ++tasks_ended_;
    } else {
      unstarted_.insert(task.index);
      must_ask_ = true;
    }
    if (in_doubt_.erase(end.container_id()) > 0 && task.output == nullptr) Follow(task);
    if (task.output != nullptr) task.output->OnTaskEnded(end.exit_status());
    Conclude(end.container_id());
  }

  void StartTask(const v1::Container& container) {
    const int index =
        unstarted_.empty() ? next_index_++ : unstarted_.extract(unstarted_.begin()).value();
    Task& task = tasks_[container.id()] = {.index = index, .container = container};
    v1::StartRequest request;
    request.set_token(token_);
    request.set_container_id(container.id());
    *request.mutable_command() = command_;
    auto& environment = *request.mutable_command()->mutable_environment();
    environment["HEDDLE_TASK_INDEX"] = std::to_string(task.index);
    environment["HEDDLE_TASK_COUNT"] = std::to_string(options_.tasks);
    session_.Call(methods::kStart, request, [this, id = container.id()](const auto& response) {
      // If only the container has gone, its end is on the way and says why.
      if (!response.ok() && response.status().code() != Code::kApplicationNotFound) {
        return GiveUp(response.status());
      }
      const auto started = tasks_.find(id);
      if (started != tasks_.end() && started->second.output == nullptr) Follow(started->second);
    });
  }

  void Follow(Task& task) {
    const TaskOutput::Style style{options_.tasks > 1 || options_.label,
                                  options_.label ? fmt::format("[{}] ", task.index) : ""};
    task.output = std::make_unique<TaskOutput>(
        session_, task.container, style,
        [this, &task, id = task.container.id()](const Status& status) {
          if (!status.ok()) Fail(task, 1, status.In("its output may be incomplete").message());
          task.output_done = true;
          Conclude(id);
        });
    if (task.end) task.output->OnTaskEnded(task.end->exit_status());
  }

  // A task is over once it has ended and all its output is in.
  void Conclude(const std::string& container_id) {
    const Task& task = tasks_.at(container_id);
    if (!task.end || !task.output_done) return;
    const int status = task.has_run ? task.end->exit_status() : 0;
    if (status < 0) Fail(task, 1, task.end->diagnostics());
    // A lone task's status speaks for itself, unless a signal ended it.
    const bool remark = options_.tasks > 1 || status > kSignalBase;
    if (status > 0) Fail(task, status, remark ? fmt::format("status {}", status) : "");
    tasks_.erase(container_id);
    FinishIfDone();
  }

  bool IsDone() const { return tasks_ended_ == options_.tasks && tasks_.empty(); }

  void FinishIfDone() {
    if (!IsDone()) return;
    v1::FinishRequest request;
    request.set_token(token_);
    request.set_final_status(failed_tasks_.empty() ? v1::FINAL_SUCCEEDED : v1::FINAL_FAILED);
    if (!failed_tasks_.empty()) {
      request.set_diagnostics(fmt::format("{} of {} tasks failed, the first with status {}",
                                          failed_tasks_.size(), options_.tasks,
                                          failed_tasks_.begin()->second));
    }
    Call(methods::kFinish, request, &Master::OnFinished);
  }

  void Fail(const Task& task, int status, const std::string& why) {
    failed_tasks_[task.index] = status;
    if (!why.empty()) RemarkLater(fmt::format("task {} failed: {}", task.index, why));
  }

  // The watch ends when the application does, however that comes about.
  void OnChanged(const v1::Application& application) {
    const bool cut_short = application.state() == v1::KILLED || application.state() == v1::FAILED;
    if (cut_short && !gave_up_) failure_ = {Code::kAborted, application.diagnostics()};
  }

  void OnWatchEnded(const Status& status) {
    if (!status.ok() && !gave_up_) failure_ = status;
    if (signal_ == 0) WriteLater(STDERR_FILENO, "", [this] { loop_.Stop(); });
  }

  void GiveUp(const Status& why) {
    // It may have been finished by a call whose answer was lost.
    if (!failure_.ok() || (IsDone() && why.code() == Code::kApplicationNotFound)) return;
    failure_ = why;
    // "Not found" means that the application has been ended, and the watch will say by what.
    gave_up_ = why.code() != Code::kApplicationNotFound;
    if (gave_up_) id_.empty() ? loop_.Stop() : Kill(why.message());
  }

  void Interrupt(int signal) {
    if (std::exchange(signal_, signal) != 0) return loop_.Stop();
    if (!id_.empty()) Kill("it was interrupted");
    // If the ResourceManager is stuck, it will see the watch break once it moves again.
    last_wait_.After(kPatience, [this] { loop_.Stop(); });
  }

  void Kill(const std::string& reason) {
    v1::KillRequest request;
    request.set_application_id(id_);
    request.set_reason(rpc::ValidUtf8(reason));
    session_.CallOnce(methods::kKill, request, [this](const auto&) { loop_.Stop(); });
  }

  // The end of the watch stops the loop.
  void OnFinished(const v1::FinishResponse& /*response*/) {}

  Session session_;
  const RunOptions& options_;
  const v1::Command command_;
  const v1::Ask ask_;
  rpc::EventLoop& loop_ = rpc::EventLoop::Main();
  rpc::Timer patience_;
  rpc::Timer last_wait_;

  std::string id_;
  std::string token_;
  std::map<std::string, Task> tasks_;  // By container, until they are over.
  std::set<std::string> in_doubt_;     // Those of them that may never have started.
  int next_index_ = 0;
  std::set<int> unstarted_;  // Lower indices that need a container again.
  bool must_ask_ = false;
  int tasks_ended_ = 0;
  std::map<int, int> failed_tasks_;  // From index to status.

  Status failure_;
  bool gave_up_ = false;
  int signal_ = 0;
};

}  // namespace

Result<int> RunMaster(Client client, const RunOptions& options, v1::Command command, v1::Ask ask) {
  return Master(std::move(client), options, std::move(command), std::move(ask)).Run();
}

}  // namespace heddle::cli
