#include "cli/run.h"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <map>

#include "cli/output.h"
#include "cli/task_output.h"
#include "common/key.h"
#include "common/shell_status.h"
#include "common/text.h"
#include "rpc/convert.h"
#include "rpc/grpc/methods.h"

namespace heddle::cli {
namespace {

namespace methods = rpc::methods;

constexpr std::chrono::seconds kAllocateWait{30};
constexpr std::chrono::seconds kPatience{2};  // Before saying why nothing happens.

Status AddFiles(const std::vector<std::string>& specs, bool unpack, v1::Command& command) {
  for (const std::string& spec : specs) {
    std::error_code error;
    const size_t hash = fs::exists(spec, error) ? std::string::npos : spec.rfind('#');
    fs::path path = fs::absolute(spec.substr(0, hash), error).lexically_normal();
    if (!path.has_filename()) path = path.parent_path();
    if (!fs::exists(path, error)) return Error(Code::kInvalid, "{} does not exist", path.string());
    const std::string name =
        hash == std::string::npos ? path.filename().string() : spec.substr(hash + 1);
    if (std::ranges::count(command.files(), name, &v1::Command::File::name) > 0) {
      return Error(Code::kInvalid, "Two files would be named {}. Rename one with PATH#NAME", name);
    }
    v1::Command::File& file = *command.add_files();
    file.set_name(rpc::ValidUtf8(name));
    file.set_path(rpc::ValidUtf8(path));
    file.set_unpack(unpack);
  }
  return {};
}

Result<v1::Command> MakeCommand(const RunOptions& options) {
  v1::Command command;
  command.mutable_argv()->Assign(options.command.begin(), options.command.end());
  for (const std::string& pair : options.environment) {
    const size_t equals = pair.find('=');
    const char* value = equals == std::string::npos ? std::getenv(pair.c_str()) : &pair[equals + 1];
    if (value == nullptr) return Error(Code::kInvalid, "--env {}: that is not set here", pair);
    (*command.mutable_environment())[rpc::ValidUtf8(pair.substr(0, equals))] = value;
  }
  RETURN_IF_ERROR(AddFiles(options.files, /*unpack=*/false, command));
  RETURN_IF_ERROR(AddFiles(options.archives, /*unpack=*/true, command));
  return command;
}

class Master {
 public:
  Master(const Client& client, const RunOptions& options, v1::Command command, v1::Ask ask)
      : client_(client), options_(options), command_(std::move(command)), ask_(std::move(ask)) {}

  Result<int> Run() {
    loop_.OnSignals({SIGINT, SIGTERM}, std::bind_front(&Master::Interrupt, this));
    v1::SubmitRequest request;
    request.set_name(
        rpc::ValidUtf8(options_.name.empty() ? Join(options_.command, " ") : options_.name));
    request.set_queue(rpc::ValidUtf8(options_.queue));
    request.set_label(rpc::ValidUtf8(options_.label_expression));
    request.set_priority(options_.priority);
    for (const std::string& tag : options_.tags) request.add_tags(rpc::ValidUtf8(tag));
    Call(methods::kSubmit, request, &Master::OnSubmitted);
    loop_.Run();
    if (signal_ != 0) return kSignalBase + signal_;
    RETURN_IF_ERROR(failure_);
    return failed_tasks_.empty() ? 0 : failed_tasks_.begin()->second;
  }

 private:
  struct Task {
    int index = 0;
    std::unique_ptr<TaskOutput> output;
    bool output_done = false;
    std::optional<v1::AllocateResponse::Completed> end;
  };

  // A failure gives up the job.
  template <typename Request, typename Response>
  void Call(rpc::GrpcMethod<Request, Response> method, const Request& request,
            void (Master::*next)(const Response&)) {
    client_.Call(method, request, [this, next](const Result<Response>& response) {
      response.ok() ? (this->*next)(*response) : GiveUp(response.status());
    });
  }

  void OnSubmitted(const v1::SubmitResponse& response) {
    id_ = response.application_id();
    token_ = response.master_token();
    if (signal_ != 0) return Kill("it was interrupted");
    v1::WatchRequest watch;
    watch.set_application_id(id_);
    watch.set_kill_on_disconnect(true);
    client_.Subscribe(methods::kWatch, watch, std::bind_front(&Master::OnChanged, this),
                      std::bind_front(&Master::OnWatchEnded, this));
    v1::RegisterRequest request;
    request.set_token(token_);
    Call(methods::kRegister, request, &Master::OnRegistered);
  }

  void OnRegistered(const v1::RegisterResponse& /*response*/) {
    v1::AllocateRequest request;
    request.set_token(token_);
    *request.add_asks() = ask_;
    Call(methods::kAllocate, request, &Master::OnAllocated);
    ExplainWaiting("");
  }

  // Says why, whenever no task runs and the reason is not the one `said` last.
  void ExplainWaiting(const std::string& said) {
    patience_.After(kPatience, [this, said] {
      if (!tasks_.empty()) return ExplainWaiting("");
      v1::GetRequest get;
      get.set_application_id(id_);
      client_.Call(methods::kGet, get, [this, said](const Result<v1::Application>& application) {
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
    for (const v1::Container& container : response.granted()) StartTask(container);
    for (const auto& completed : response.completed()) {
      Task& task = tasks_.at(completed.container_id());
      task.end = completed;
      if (task.output != nullptr) task.output->OnTaskEnded();
      ++tasks_ended_;
      Conclude(completed.container_id());
    }
    if (tasks_ended_ == options_.tasks) return;
    v1::AllocateRequest request;
    request.set_token(token_);
    request.set_response_id(response.response_id());
    request.set_progress(static_cast<float>(tasks_ended_) / static_cast<float>(options_.tasks));
    request.mutable_wait()->set_seconds(kAllocateWait.count());
    Call(methods::kAllocate, request, &Master::OnAllocated);
  }

  void StartTask(const v1::Container& container) {
    Task& task = tasks_[container.id()] = {.index = tasks_started_++};
    v1::StartRequest request;
    request.set_token(token_);
    request.set_container_id(container.id());
    *request.mutable_command() = command_;
    auto& environment = *request.mutable_command()->mutable_environment();
    environment["HEDDLE_TASK_INDEX"] = std::to_string(task.index);
    environment["HEDDLE_TASK_COUNT"] = std::to_string(options_.tasks);
    client_.Call(methods::kStart, request, [this, &task, container](const auto& response) {
      // If only the container has gone, its end is on the way and says why.
      if (!response.ok() && response.status().code() != Code::kApplicationNotFound) {
        return GiveUp(response.status());
      }
      Follow(task, container);
    });
  }

  void Follow(Task& task, const v1::Container& container) {
    const TaskOutput::Style style{options_.tasks > 1 || options_.label,
                                  options_.label ? fmt::format("[{}] ", task.index) : ""};
    task.output = std::make_unique<TaskOutput>(
        client_, container, style, [this, &task, id = container.id()](const Status& status) {
          if (!status.ok()) Fail(task, 1, status.In("its output may be incomplete").message());
          task.output_done = true;
          Conclude(id);
        });
    if (task.end) task.output->OnTaskEnded();
  }

  // A task is over once it has ended and all its output is in.
  void Conclude(const std::string& container_id) {
    const Task& task = tasks_.at(container_id);
    if (!task.end || !task.output_done) return;
    const int status = task.end->exit_status();
    if (status < 0) Fail(task, 1, task.end->diagnostics());
    // A lone task's status speaks for itself, unless a signal ended it.
    const bool remark = options_.tasks > 1 || status > kSignalBase;
    if (status > 0) Fail(task, status, remark ? fmt::format("status {}", status) : "");
    tasks_.erase(container_id);
    if (tasks_ended_ < options_.tasks || !tasks_.empty()) return;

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
    if (status.code() == Code::kUnavailable) failure_ = status.In("Lost the ResourceManager");
    if (signal_ == 0) WriteLater(STDERR_FILENO, "", [this] { loop_.Stop(); });
  }

  void GiveUp(const Status& why) {
    if (!failure_.ok()) return;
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
    client_.Call(methods::kKill, request, [this](const auto&) { loop_.Stop(); });
  }

  // The end of the watch stops the loop.
  void OnFinished(const v1::FinishResponse& /*response*/) {}

  const Client& client_;
  const RunOptions& options_;
  const v1::Command command_;
  const v1::Ask ask_;
  rpc::EventLoop& loop_ = rpc::EventLoop::Main();
  rpc::Timer patience_;
  rpc::Timer last_wait_;

  std::string id_;
  std::string token_;
  std::map<std::string, Task> tasks_;  // By container, until they are over.
  int tasks_started_ = 0;
  int tasks_ended_ = 0;
  std::map<int, int> failed_tasks_;  // From index to status.

  Status failure_;
  bool gave_up_ = false;
  int signal_ = 0;
};

}  // namespace

Result<int> RunCommand(const Client& client, const RunOptions& options) {
  ASSIGN_OR_RETURN(v1::Command command, MakeCommand(options));
  const Result<int64_t> memory_mb = ParseSize(options.memory, SizeKey::kMb);
  RETURN_IF_ERROR(memory_mb.status().In("--memory"));
  v1::Ask ask;
  ask.set_count(options.tasks);
  ask.mutable_size()->set_memory_mb(std::min<int64_t>(*memory_mb, UINT32_MAX));
  ask.mutable_size()->set_vcores(options.vcores);
  return Master(client, options, std::move(command), std::move(ask)).Run();
}

}  // namespace heddle::cli
