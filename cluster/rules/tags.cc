#include "cluster/rules/tags.h"

#include <algorithm>
#include <array>

#include "cluster/rules/asks.h"
#include "cluster/rules/queue_rules.h"
#include "common/spelling.h"
#include "common/text.h"
#include "scheduler/keys.h"

namespace heddle::cluster {
namespace {

constexpr std::string_view kPrefix = "heddle.";
constexpr std::array<std::string_view, 4> kNames = {"gang", "launcher", "parent", "start-within"};
constexpr std::string_view kOozieLauncher = "Oozie Launcher";
constexpr int64_t kMaxGang = 100'000;

std::pair<std::string_view, std::string_view> SplitAt(std::string_view text, char separator) {
  const size_t at = std::min(text.find(separator), text.size());
  return {Trim(text.substr(0, at)), Trim(text.substr(std::min(at + 1, text.size())))};
}

class TagReader {
 public:
  TagReader(State& state, const Submission& submission, const scheduler::Queue& leaf)
      : state_(state), submission_(submission), leaf_(leaf) {}

  Result<Declarations> Read() {
    read_.profile = {submission_.type, submission_.name};
    if (submission_.type == kOozieLauncher) RETURN_IF_ERROR(ReadLauncher(""));
    std::set<std::string> seen;
    for (const std::string& tag : submission_.tags) {
      // Hadoop's client puts tags in lower case.
      const std::string lower = ToLower(Trim(tag));
      if (!lower.starts_with(kPrefix)) continue;
      const std::string rest = lower.substr(kPrefix.size());
      const auto [name, value] = SplitAt(rest, '=');
      const Status status = seen.emplace(name).second ? ReadTag(name, value)
                                                      : Status(Code::kInvalid, "it is given twice");
      if (!status.ok()) return Error(Code::kInvalid, "The tag '{}': {}", tag, status.message());
    }
    return std::move(read_);
  }

 private:
  Status ReadTag(std::string_view name, std::string_view value) {
    if (name == "gang") return ReadGang(value);
    if (name == "launcher") return ReadLauncher(value);
    if (name == "parent") return ReadParent(value);
    if (name == "start-within") {
      ASSIGN_OR_RETURN(read_.start_within, ParseStartWithin(value));
      return {};
    }
    const std::optional<std::string> nearest = Nearest(name, kNames);
    return Error(Code::kInvalid, "it is unknown{}",
                 nearest ? fmt::format(". Did you mean {}{}?", kPrefix, *nearest) : "");
  }

  // "2g", "2g:4" or "2g:4:yarn.io/gpu=1", as a row of the application's.
  Result<Ask> ReadSize(std::string_view text) const {
    const ResourceTypes& types = state_.settings.types;
    const std::vector<std::string> parts = Split(text, ':');
    if (parts.empty()) return Status(Code::kInvalid, "a size is missing");
    std::array asks = {Ask{.size = {0, 1}, .count = 1}};
    ASSIGN_OR_RETURN(asks[0].size[0], ParseSize(parts[0], SizeKey::kMb));
    for (const std::string& part : std::span(parts).subspan(1)) {
      auto [name, amount] = SplitAt(part, '=');
      if (amount.empty()) amount = std::exchange(name, "vcores");
      int type = 1;
      while (type < types.size() && ToLower(types[type].name) != name) ++type;
      if (type == types.size())
        return Error(Code::kInvalid, "there is no resource type '{}'", name);
      ASSIGN_OR_RETURN(asks[0].size[type], types.ParseAmount(type, amount));
    }
    RETURN_IF_ERROR(NormalizeAsks(state_, leaf_, submission_.label, asks));
    return asks[0];
  }

  Status ReadGang(std::string_view value) {
    if (submission_.unmanaged)
      return {Code::kInvalid, "a gang needs an AM that the cluster starts"};
    const auto [number, size] = SplitAt(value, 'x');
    const int64_t count = ParseInt(number).value_or(0);
    if (count < 1 || count > kMaxGang || size.empty()) {
      return Error(Code::kInvalid, "it must be like heddle.gang=4x2g, with 1 to {} tasks",
                   kMaxGang);
    }
    ASSIGN_OR_RETURN(const Ask task, ReadSize(size));
    const scheduler::Gang& gang =
        read_.profile.gang.emplace(scheduler::Gang{static_cast<int>(count), task.size, task.pool});
    Ask whole{.size = gang.size.Times(gang.count), .pool = gang.pool};
    const Ask& master = submission_.master_asks[0];
    if (master.pool == gang.pool) whole.size += master.size;
    return CheckFitsQueues(state_, leaf_, whole, fmt::format("with its AM, a gang of {}", count));
  }

  Status ReadLauncher(std::string_view value) {
    const Resources& minimum = state_.scheduler.sizing().minimum;
    read_.profile.child_needs = {{minimum, minimum}};
    scheduler::ChildNeed& sizes = read_.profile.child_needs[0];
    if (!submission_.unmanaged) sizes[0] = submission_.master_asks[0].size;
    const auto [master, task] = SplitAt(value, '+');
    for (const auto& [text, size] :
         {std::pair(master, &sizes.front()), std::pair(task, &sizes.back())}) {
      if (text.empty()) continue;
      ASSIGN_OR_RETURN(const Ask ask, ReadSize(text));
      *size = ask.size;
    }
    return {};
  }

  // A launcher's script has its container's id at hand.
  Status ReadParent(std::string_view value) {
    if (const auto container = ContainerId::Parse(value); container.ok()) {
      read_.profile.parent = container->application();
      return {};
    }
    ASSIGN_OR_RETURN(read_.profile.parent, ApplicationId::Parse(value));
    return {};
  }

  State& state_;
  const Submission& submission_;
  const scheduler::Queue& leaf_;
  Declarations read_;
};

}  // namespace

Result<Declarations> ReadTags(State& state, const Submission& submission,
                              const scheduler::Queue& leaf) {
  return TagReader(state, submission, leaf).Read();
}

}  // namespace heddle::cluster
