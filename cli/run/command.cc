#include "cli/run/command.h"

#include <cstdlib>

#include "cli/run/master.h"
#include "common/key.h"
#include "rpc/convert.h"

namespace heddle::cli {
namespace {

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

}  // namespace

Result<v1::Resources> TaskSize(const RunOptions& options) {
  const Result<int64_t> memory_mb = ParseSize(options.memory, SizeKey::kMb);
  RETURN_IF_ERROR(memory_mb.status().In("--memory"));
  v1::Resources size;
  size.set_memory_mb(std::min<int64_t>(*memory_mb, UINT32_MAX));
  size.set_vcores(options.vcores);
  return size;
}

Result<int> RunCommand(const Client& client, const RunOptions& options) {
  ASSIGN_OR_RETURN(v1::Command command, MakeCommand(options));
  v1::Ask ask;
  ask.set_count(options.tasks);
  ASSIGN_OR_RETURN(*ask.mutable_size(), TaskSize(options));
  return RunMaster(client, options, std::move(command), std::move(ask));
}

}  // namespace heddle::cli
