// The command line. CLI11 is slow to compile, so this is the only file that includes it.

#include <unistd.h>

#include <cstdlib>
#include <functional>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/app.h"
#include "cli/children.h"
#include "cli/config/commands.h"
#include "cli/help/help.h"
#include "cli/local.h"
#include "cli/local_conf.h"
#include "cli/logs.h"
#include "cli/node.h"
#include "cli/output.h"
#include "cli/run/command.h"
#include "cli/sim/command.h"
#include "cli/state.h"
#include "cli/status/plan.h"
#include "cli/status/status.h"
#include "nodemanager/node_manager.h"
#include "resourcemanager/resource_manager.h"

namespace heddle::cli {
namespace {

constexpr int kUsageError = 2;

Result<int> ExitStatusOf(const Status& status) { return status.ok() ? Result<int>(0) : status; }
Result<int> ExitStatusOf(Result<int> status) { return status; }

CommandHelp HelpOf(const CLI::App& app) {
  CommandHelp help{app.get_name(), app.get_description(), app.get_footer()};
  for (const CLI::Option* option : app.get_options()) {
    CommandHelp::Option& each = help.options.emplace_back();
    for (const std::string& name : option->get_snames()) each.names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) each.names.push_back("--" + name);
    const std::string type =
        option->get_option_text().empty() ? option->get_type_name() : option->get_option_text();
    if (option->get_expected_min() > 0) each.value = type.substr(0, type.find(':'));
    each.description = option->get_description();
  }
  for (const CLI::App* command : app.get_subcommands({})) help.commands.push_back(HelpOf(*command));
  return help;
}

class CommandLine {
 public:
  CommandLine() {
    conf_ = Environment("HADOOP_CONF_DIR").value_or("");
    app_.set_version_flag("--version", "heddle " HEDDLE_VERSION);
    app_.require_subcommand(0, 1);
    app_.failure_message([](const CLI::App* app, const CLI::Error& error) {
      return fmt::format("heddle: {}\n\n{}", error.what(), app->help());
    });
    app_.footer("Try: heddle local -- heddle run --tasks 3 -- hostname");
    AddLocal();
    AddRun();
    AddStatus();
    AddApp();
    AddQueue();
    AddNode();
    AddConfig();
    AddSim();
    AddState();
    AddRemote(app_, "refresh", "Make the ResourceManager read its queues again", Refresh);
    AddDaemon("resourcemanager", "Run the ResourceManager in the foreground",
              resourcemanager::kSiteFiles, resourcemanager::Run);
    AddDaemon("nodemanager", "Run a NodeManager in the foreground", nodemanager::kSiteFiles,
              nodemanager::Run);
    AddHelp();
  }

  int Run(int argc, char** argv) {
    if (argc > 1 && std::string_view(argv[1]) == "__complete")
      return Suggest({argv + 2, argv + argc});
    try {
      Parse({argv + 1, argv + argc});
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : kUsageError;
    }
    if (!action_) {
      std::cerr << app_.help();
      return kUsageError;
    }
    const Result<int> status = action_();
    const bool is_unknown = status.status().code() == Code::kApplicationNotFound;
    if (!status.ok())
      Remark(status.status().message() + (is_unknown ? ". Try `heddle app list`" : ""));
    return status.ok() ? *status : EXIT_FAILURE;
  }

 private:
  using Action = std::function<Result<int>()>;
  using RunDaemon = Status (*)(const Config&, const std::function<void(const std::string&)>&);

  CLI::App& Add(CLI::App& parent, const char* name, const char* help, const Action& action) {
    return *parent.add_subcommand(name, help)->footer("")->callback([this, action] {
      action_ = action;
    });
  }

  // A group's callback runs after that of its subcommand, whose action must stay.
  CLI::App& AddGroup(const char* name, const char* help, const Action& by_default) {
    return *Add(app_, name, help, {}).require_subcommand(0, 1)->callback([this, by_default] {
      if (!action_) action_ = by_default;
    });
  }

  // CLI11's envname() would let the variable override the option, through a sibling command.
  void AddConf(CLI::App& command) {
    command
        .add_option("--conf", conf_, "The folder with yarn-site.xml (default: $HADOOP_CONF_DIR)")
        ->type_name("DIR");
  }

  static CLI::Option* AddRepeated(CLI::App& command, const char* name,
                                  std::vector<std::string>& values, const char* type,
                                  const char* help) {
    return command.add_option(name, values, fmt::format("{} (repeatable)", help))
        ->option_text(type)
        ->allow_extra_args(false);
  }

  static void AddCount(CLI::App& command, const char* name, int& count, int limit,
                       const char* help) {
    command
        .add_option(name, count, count > 0 ? fmt::format("{} (default: {})", help, count) : help)
        ->check(CLI::Range(1, limit))
        ->option_text("N");
  }

  // All after "--" is a command to run. CLI11 never sees it, since it would split "[a,b]".
  void Parse(std::vector<std::string> words) {
    const auto dashes = std::ranges::find(words, "--");
    if (dashes != words.end()) run_.command = local_.command = {dashes + 1, words.end()};
    app_.parse(std::vector(std::make_reverse_iterator(dashes), words.rend()));
    if (app_.got_subcommand("run") && (run_.command.empty() || app_.remaining_size(true) > 0)) {
      const std::vector<std::string> extras = app_.remaining(true);
      throw CLI::ValidationError(
          fmt::format("{}The form is: heddle run [OPTIONS] -- COMMAND [ARGS...]",
                      extras.empty() ? "" : "'" + extras[0] + "' is not an option. "));
    }
    if (!run_.command.empty() && !app_.got_subcommand("run") && !app_.got_subcommand("local")) {
      throw CLI::ExtrasError(run_.command);
    }
  }

  Status NeedConf() const {
    if (!conf_.empty()) return {};
    return {Code::kInvalid, "Name a folder with --conf or $HADOOP_CONF_DIR"};
  }

  // With no folder named, a command looks for the cluster of `heddle local`, and then a package's.
  Result<Client> Connect() const {
    fs::path folder = conf_;
    for (const fs::path& usual : {DefaultLocalFolder() / "conf", fs::path("/etc/heddle")}) {
      if (folder.empty() && access(usual.c_str(), X_OK) == 0) folder = usual;
    }
    if (folder.empty()) return Client::Connect(Config());
    ASSIGN_OR_RETURN(const Config config, Config::Load(folder, resourcemanager::kSiteFiles));
    return Client::Connect(config);
  }

  void AddLocal() {
    CLI::App& command = Add(app_, "local", "Run a whole cluster on this machine",
                            [this] { return RunLocalCluster(local_); });
    command
        .add_option("--dir", local_.folder,
                    "Holds its files; DIR/conf is a HADOOP_CONF_DIR for clients\n"
                    "(default: ~/.local/state/heddle/local)")
        ->type_name("DIR");
    AddCount(command, "--nodes", local_.nodes, 1000, "How many NodeManagers");
    command.add_flag("--ha", local_.ha, "Start ZooKeeper and two ResourceManagers");
    AddRepeated(command, "-D", local_.overrides, "KEY=VALUE", "Overrides a setting of the daemons");
    command.footer(
        "With `-- COMMAND [ARGS...]` at the end, it runs that with HADOOP_CONF_DIR set, stops the\n"
        "cluster, and exits with the command's status.");
  }

  void AddTasks(CLI::App& command) {
    AddCount(command, "-n,--tasks", run_.tasks, 100'000'000, "How many copies");
    command.add_option("--memory", run_.memory, "For each task, in MB or with a unit: 2g")
        ->type_name("SIZE")
        ->capture_default_str();
    command.add_option("--vcores", run_.vcores, "For each task")->capture_default_str();
    command.add_option("--queue", run_.queue, "The queue to run in")->type_name("QUEUE");
    command.add_option("--node-label", run_.label_expression, "Run on the nodes with this label")
        ->type_name("NAME");
  }

  void AddRun() {
    CLI::App& command = Add(app_, "run", "Run a command in containers and show its output",
                            [this]() -> Result<int> {
                              ASSIGN_OR_RETURN(const Client client, Connect());
                              return RunCommand(client, run_);
                            });
    command.footer(
        "The command comes last: heddle run [OPTIONS] -- COMMAND [ARGS...]\n\n"
        "Each task gets $HEDDLE_TASK_INDEX, from 0, and $HEDDLE_TASK_COUNT. No shell expands the\n"
        "command. The exit status is that of the first task, by index, that failed.");
    AddConf(command);
    command.allow_extras();  // Parse() refuses them, with a hint.
    AddTasks(command);
    command.add_option("--name", run_.name, "The application's name (default: the command)");
    command.add_option("--priority", run_.priority, "Within its queue, higher goes first")
        ->type_name("N");
    AddRepeated(command, "--tag", run_.tags, "TAG", "Tags the application");
    AddRepeated(command, "--env", run_.environment, "NAME[=VALUE]", "Sets or passes on a variable");
    AddRepeated(command, "--file", run_.files, "PATH[#NAME]",
                "Puts a file or folder beside each task");
    AddRepeated(command, "--archive", run_.archives, "PATH[#NAME]", "The same, unpacked");
    command.add_flag("--label", run_.label, "Put the task's index before each line");
  }

  // `function` takes a client and the options, and returns a Status or an exit status.
  Action Remote(auto function) {
    return [this, function]() -> Result<int> {
      ASSIGN_OR_RETURN(const Client client, Connect());
      if (!application_.empty()) {
        ASSIGN_OR_RETURN(app_options_.id, ExpandId(client, application_));
      }
      return ExitStatusOf(function(client, app_options_));
    };
  }

  CLI::App& Reporting(CLI::App& command) {
    AddConf(command);
    command.add_flag("--json", app_options_.json, "Print JSON");
    return command;
  }

  CLI::App& AddRemote(CLI::App& parent, const char* name, const char* help, auto function) {
    return Reporting(Add(parent, name, help, Remote(function)));
  }

  void AddStatus() {
    AddRemote(app_, "status", "Show the cluster's room, work and problems", ShowStatus)
        .footer("The exit status is 3 if there is a problem.");
    AddRemote(app_, "top", "Watch the cluster and its largest applications", ShowTop)
        .footer("Press q to quit. Off a terminal, it prints one screen.");
    CLI::App& plan =
        AddRemote(app_, "plan", "Say where containers would land now, or what they lack",
                  [this](const Client& client, const AppOptions& options) {
                    return ShowPlan(client, run_, options);
                  });
    AddTasks(plan);
    plan.add_option("--user", app_options_.user, "Whose they would be, if you are an administrator")
        ->type_name("USER");
    plan.footer("Nothing is submitted. The exit status is 3 unless all could start now.");
  }

  void AddQueue() {
    CLI::App& group =
        Reporting(AddGroup("queue", "List queues, and hold and release them", Remote(ListQueues)));
    AddRemote(group, "list", "Show each queue's use against its guarantee and maximum", ListQueues);
    CLI::App& hold = AddRemote(group, "hold",
                               "Let what runs go on, and keep the rest waiting in line", HoldQueue);
    CLI::App& release = AddRemote(group, "release", "Let those that wait start", ReleaseQueue);
    hold.add_option("--reason", app_options_.reason, "Shown to those who wait");
    for (CLI::App* command : {&hold, &release}) {
      command->add_option("queue", app_options_.id, "With all that are beneath it")
          ->type_name("QUEUE")
          ->required();
    }
  }

  void AddHelp() {
    Add(app_, "manual", "Print the manual page, for `man -l -`", [this] {
      Print(ManualPage(HelpOf(app_)));
      return 0;
    });
    CLI::App& completion =
        Add(app_, "completion", "Print a shell's script for completing commands", [this] {
          Print(CompletionScript(shell_));
          return 0;
        });
    completion.add_option("shell", shell_, "bash, zsh or fish")
        ->check(CLI::IsMember({"bash", "zsh", "fish"}).description(""))
        ->type_name("SHELL")
        ->required();
    completion.footer("Try: source <(heddle completion bash)");
  }

  int Suggest(const std::vector<std::string>& words) {
    for (size_t i = 1; i + 1 < words.size(); ++i) {
      if (words[i - 1] == "--conf") conf_ = words[i];
    }
    for (const std::string& word : Complete(HelpOf(app_), words, [this] { return Connect(); }))
      Print(word + "\n");
    return 0;
  }

  void AddApp() {
    CLI::App& group =
        Reporting(AddGroup("app", "List, inspect and kill applications", Remote(ListApplications)));
    CLI::App& list = AddRemote(group, "list", "List applications, oldest first", ListApplications);
    AddRepeated(list, "--state", app_options_.states, "STATE",
                "Only those accepted, running, finished, failed or killed")
        ->delimiter(',');
    AddRepeated(list, "--user", app_options_.users, "USER", "Only this user's");
    AddRepeated(list, "--queue", app_options_.queues, "QUEUE", "Only those in this queue");
    list.add_option("--search", app_options_.search,
                    "Only those with this in their id, name, user, queue, type or tags");
    AddCount(list, "--last", app_options_.last, INT32_MAX, "Only the latest so many");
    CLI::App& status = AddRemote(group, "status", "Show an application, and why it waits or ended",
                                 ShowApplication);
    CLI::App& kill =
        AddRemote(group, "kill", "Kill an application and its containers", KillApplication);
    kill.add_option("--reason", app_options_.reason, "Goes into its diagnostics");
    CLI::App& logs = AddRemote(group, "logs", "Print an application's log files", ShowLogs);
    logs.add_flag("-f,--follow", app_options_.follow, "Go on until the application has ended")
        ->excludes("--json");
    CLI::App& why = AddRemote(app_, "why", "Say what an application waits for", ExplainApplication);
    for (CLI::App* command : {&status, &kill, &logs, &why}) {
      command->add_option("id", application_, "Such as application_1700000000000_0012, or just 12")
          ->type_name("APP")
          ->required();
    }
  }

  void AddNode() {
    CLI::App& group = Reporting(
        AddGroup("node", "List nodes, and take them out of service and back", Remote(ListNodes)));
    AddRemote(group, "list", "List nodes, and why any takes no work", ListNodes);
    CLI::App& cordon = AddRemote(group, "cordon", "Give nodes no new containers", CordonNodes);
    CLI::App& drain =
        AddRemote(group, "drain", "Cordon nodes, and wait for their containers and shuffle output",
                  DrainNodes);
    CLI::App& uncordon = AddRemote(group, "uncordon", "Give nodes work again", UncordonNodes);
    for (CLI::App* command : {&cordon, &drain, &uncordon}) {
      command
          ->add_option("nodes", app_options_.nodes, "Each is HOST:PORT, or HOST for all its nodes")
          ->type_name("NODE")
          ->required();
      if (command != &uncordon)
        command->add_option("--reason", app_options_.reason, "Shown with the nodes");
    }
    drain
        .add_option("--deadline", app_options_.deadline,
                    "Then end what is left: 10m, or none (default: the site's, 1h)")
        ->type_name("TIME");
    drain.add_flag("--detach", app_options_.detach, "Do not wait. The drain goes on either way");
    AddConf(Add(app_, "credential", "Make what daemons on different machines know each other by",
                WithConfig(MakeCredential)));
  }

  void AddConfig() {
    const auto with_site = [this](auto function) -> Action {
      return [this, function]() -> Result<int> {
        RETURN_IF_ERROR(NeedConf());
        return function({conf_, overrides_, json_, keys_});
      };
    };
    CLI::App& group = AddGroup("config", "Show each setting's value and where it came from",
                               with_site(ShowConfig));
    group.add_option("keys", keys_, "Only these, or those below them: yarn.scheduler")
        ->type_name("KEY");
    CLI::App& check =
        Add(group, "check", "Validate the files, and list the queues", with_site(CheckConfig));
    for (CLI::App* command : {&group, &check}) {
      AddConf(*command);
      AddRepeated(*command, "-D", overrides_, "KEY=VALUE", "Overrides a setting");
      command->add_flag("--json", json_, "Print JSON");
      command->footer(
          "It reads what both daemons would, and so runs hadoop-env.sh and yarn-env.sh.");
    }
    Add(group, "reference", "Print every key that Heddle acts on, in Markdown", [] {
      Print(SettingsReference());
      return 0;
    });
  }

  Action WithConfig(const std::function<Status(const Config&)>& function) {
    return [this, function]() -> Result<int> {
      RETURN_IF_ERROR(NeedConf());
      ASSIGN_OR_RETURN(const Config config, Config::Load(conf_, resourcemanager::kSiteFiles));
      RETURN_IF_ERROR(function(config));
      return 0;
    };
  }

  void AddState() {
    CLI::App& group =
        AddGroup("state", "List what the ResourceManager has stored",
                 WithConfig([this](const Config& config) { return ShowState(config, json_); }));
    group.add_flag("--json", json_, "Print JSON");
    CLI::App& remove = Add(group, "remove", "Take one application out of the store",
                           WithConfig([this](const Config& config) {
                             return RemoveFromState(config, app_options_.id);
                           }));
    remove.add_option("id", app_options_.id, "Its containers are stopped at the next start")
        ->required();
    AddConf(group);
    AddConf(remove);
  }

  void AddSim() {
    CLI::App& command = Add(app_, "sim", "Compare policies or settings on a simulated cluster",
                            [this]() -> Result<int> {
                              sim_.conf = conf_;
                              RETURN_IF_ERROR(RunSimulations(sim_));
                              return 0;
                            });
    command.footer(
        "With neither --policy nor --sweep, it compares all admission policies.\n\n"
        "Try: heddle sim --policy static:0.1,static:0.5,safe --seeds 5 --html report.html");
    command.add_option("files", sim_.files, "Workloads or traces (default: a built-in example)")
        ->type_name("FILE");
    AddConf(command);
    AddRepeated(command, "-D", sim_.overrides, "KEY=VALUE", "Overrides a setting");
    AddRepeated(command, "--policy", sim_.policies, "NAME,...",
                "Admission policies to compare; static:0.25 sets that one's share")
        ->delimiter(',');
    AddRepeated(command, "--sweep", sim_.sweeps, "KEY=V1,V2,...", "Tries each value of a setting");
    AddCount(command, "--seeds", sim_.seeds, 10'000, "How many runs of each variant");
    command.add_option("--seed", sim_.first_seed, "The first seed (default: 1)")->option_text("S");
    AddCount(command, "--nodes", sim_.nodes, 100'000, "How many nodes, in place of the workload's");
    command
        .add_option("--node-size", sim_.node_size,
                    "Each node's memory and vcores: 8g,16 (8g alone has a vcore per GB)")
        ->type_name("SIZE");
    AddCount(command, "--threads", sim_.threads, 1024,
             "How many runs at once (default: all cores)");
    CLI::Option* json = command.add_flag("--json", sim_.json, "Print JSON");
    command.add_flag("--csv", sim_.csv, "Print CSV, a row for each run")->excludes(json);
    command.add_option("--html", sim_.html, "Write a report with charts")->type_name("FILE");
    command.add_option("--jobs-csv", sim_.jobs_csv, "Write a row for each job of each run")
        ->type_name("FILE");
  }

  void AddDaemon(const char* name, const char* help, std::span<const std::string_view> site_files,
                 RunDaemon run) {
    CLI::App& command = Add(app_, name, help, [this, name, site_files, run]() -> Result<int> {
      RETURN_IF_ERROR(NeedConf());
      ASSIGN_OR_RETURN(Config config, Config::Load(conf_, site_files));
      for (const std::string& pair : overrides_) RETURN_IF_ERROR(config.Override(pair));
      const Status status = run(config, [this](const std::string& line) {
        if (ready_fd_ < 0) return;
        std::ignore = WriteAll(UniqueFd(std::exchange(ready_fd_, -1)).get(), line + "\n");
      });
      RETURN_IF_ERROR(
          status.code() == Code::kStandby
              ? StartOver(DaemonArguments(name, conf_, overrides_, ready_fd_), ready_fd_)
              : status);
      return 0;
    });
    AddConf(command);
    AddRepeated(command, "-D", overrides_, "KEY=VALUE", "Overrides a setting");
    command.add_option("--ready-fd", ready_fd_, "Once it serves, write a line here and close it")
        ->check(CLI::Range(STDERR_FILENO + 1, INT32_MAX).description(""))
        ->type_name("FD");
  }

  CLI::App app_{"Heddle runs Spark, MapReduce and plain commands in place of Hadoop YARN.",
                "heddle"};
  Action action_;
  std::string conf_;
  std::string application_;  // As it was typed.
  std::string shell_;
  std::vector<std::string> overrides_;
  std::vector<std::string> keys_;
  bool json_ = false;
  int ready_fd_ = -1;
  LocalOptions local_;
  RunOptions run_;
  SimOptions sim_;
  AppOptions app_options_;
};

}  // namespace
}  // namespace heddle::cli

// NOLINTNEXTLINE(bugprone-exception-escape): only a bug or a lack of memory throws this far.
int main(int argc, char** argv) {
  const int status = heddle::cli::CommandLine().Run(argc, argv);
  std::cout.flush();
  std::_Exit(status);  // gRPC's threads are still running, so static objects must stay.
}
