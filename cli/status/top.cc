#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <csignal>

#include "cli/status/status.h"
#include "common/text.h"
#include "rpc/grpc/methods.h"

namespace heddle::cli {
namespace {

namespace methods = rpc::methods;

constexpr std::chrono::seconds kInterval{1};
constexpr winsize kPlainSize{.ws_row = 50, .ws_col = UINT16_MAX};

// The terminal's other screen, with keys read at once. It is put back on destruction.
class Screen {
 public:
  Screen() : has_keys_(tcgetattr(STDIN_FILENO, &saved_) == 0) {
    termios raw = saved_;
    raw.c_lflag &= ~(ICANON | ECHO);
    raw.c_cc[VSUSP] = _POSIX_VDISABLE;
    if (has_keys_) tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    Print("\x1b[?1049h\x1b[?25l\x1b[?7l");
    rpc::EventLoop::Main().OnSignals({SIGINT, SIGTERM, SIGHUP, SIGQUIT}, [this](int) { Close(); });
    // It is opened anew, as the shell's own descriptor must not become non-blocking.
    Result<UniqueFd> keys = Open("/proc/self/fd/0", O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (has_keys_ && keys.ok()) keys_.emplace(std::move(*keys)).WhenReadable([this] { ReadKey(); });
  }
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;

  ~Screen() {
    Print("\x1b[?7h\x1b[?25h\x1b[?1049l");
    if (has_keys_) tcsetattr(STDIN_FILENO, TCSANOW, &saved_);
  }

  bool is_closed() const { return is_closed_; }

  static winsize Size() {
    winsize size{};
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 ? size : winsize{24, 80};
  }

  // Each line is written over the last frame's, so nothing flickers.
  static void Draw(std::string_view text) {
    std::string frame = "\x1b[H";
    int lines = Size().ws_row;
    for (const char byte : text) {
      if (byte == '\n' && --lines == 0) break;
      if (byte == '\n') frame += "\x1b[K";
      frame += byte;
    }
    Print(frame + "\x1b[J");
  }

 private:
  void Close() {
    is_closed_ = true;
    rpc::EventLoop::Main().Stop();
  }

  void ReadKey() {
    char key = 0;
    if (read(keys_->get(), &key, 1) == 0 || key == 'q') return Close();
    keys_->WhenReadable([this] { ReadKey(); });
  }

  termios saved_{};
  bool has_keys_;
  bool is_closed_ = false;
  std::optional<rpc::WatchedFd> keys_;
};

Result<v1::ListResponse> List(const Client& client, v1::ApplicationState state, int limit) {
  v1::ListRequest request;
  request.add_states(state);
  request.set_order(state == v1::RUNNING ? v1::ListRequest::BY_MEMORY : v1::ListRequest::BY_STATE);
  request.set_descending(state == v1::RUNNING);
  request.set_limit(limit);
  return client.Await(methods::kList, request);
}

// The largest that run, and then the first that wait.
Result<v1::ListResponse> Foremost(const Client& client, int limit) {
  ASSIGN_OR_RETURN(v1::ListResponse list, List(client, v1::RUNNING, limit));
  ASSIGN_OR_RETURN(const v1::ListResponse waiting, List(client, v1::ACCEPTED, limit));
  const int kept = limit - std::min(waiting.applications_size(), limit / 3);
  while (list.applications_size() > kept) list.mutable_applications()->RemoveLast();
  list.mutable_applications()->MergeFrom(waiting.applications());
  while (list.applications_size() > limit) list.mutable_applications()->RemoveLast();
  list.set_total(list.total() + waiting.total());
  return list;
}

Result<std::string> Compose(const Client& client, winsize size) {
  ASSIGN_OR_RETURN(const auto status, client.Await(methods::kGetStatus, v1::StatusRequest()));
  const Rows summary = Summarize(status);
  Rows queues = TabulateQueues(status, /*only_busy=*/true);
  queues.resize(std::min<size_t>(queues.size(), 1 + size.ws_row / 5));
  const int room = size.ws_row - static_cast<int>(summary.size() + queues.size()) - 3;
  ASSIGN_OR_RETURN(const v1::ListResponse list, Foremost(client, std::max(room, 1)));
  Rows rows = {
      {"ID", "STATE", "USER", "QUEUE", "CONTAINERS", "MEMORY", "DONE", "AGE", "WAITS", "NAME"}};
  for (const v1::Application& each : list.applications()) {
    const v1::WaitReason& reason = each.reason();
    rows.push_back(
        {each.id().substr(each.id().rfind('_') + 1), v1::ApplicationState_Name(each.state()),
         each.user(), each.queue(), std::to_string(each.containers()),
         FormatMemory(each.used().memory_mb()), fmt::format("{:.0f}%", 100 * each.progress()),
         FormatSeconds(status.time().seconds() - each.submit_time().seconds()),
         reason.place() > 0 ? fmt::format("{} {}", reason.kind(), PlaceOf(each)) : reason.kind(),
         Truncate(each.name(), 100)});
  }
  return fmt::format("{}\n{}\n{}", FormatTable(summary, size.ws_col),
                     FormatTable(queues, size.ws_col), FormatTable(rows, size.ws_col));
}

}  // namespace

Status ShowTop(const Client& client, const AppOptions& options) {
  if (options.json) {
    ASSIGN_OR_RETURN(const v1::ListResponse list, Foremost(client, kPlainSize.ws_row));
    PrintJson(list);
    return {};
  }
  if (!IsTerminal()) {
    ASSIGN_OR_RETURN(const std::string text, Compose(client, kPlainSize));
    Print(text);
    return {};
  }
  Client current = client;
  Screen screen;
  while (!screen.is_closed()) {
    const Result<std::string> text = Compose(current, Screen::Size());
    if (screen.is_closed()) break;
    if (!text.ok() && text.status().code() != Code::kUnavailable) return text.status();
    Screen::Draw(text.ok() ? *text : "Waiting for the ResourceManager. Press q to quit.");
    if (!text.ok()) std::ignore = current.Reconnect();
    Client::Pause(kInterval);
  }
  return {};
}

}  // namespace heddle::cli
