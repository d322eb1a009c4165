#include <absl/strings/str_replace.h>

#include "cli/help/help.h"
#include "common/text.h"

namespace heddle::cli {
namespace {

constexpr const char* kEnding = R"(.SH "EXIT STATUS"
.TP
.B 0
Success.
.TP
.B 1
A failure, with its cause on standard error.
.TP
.B 2
The command line is wrong.
.TP
.B 3
\fBstatus\fR has found a problem, or not all of a \fBplan\fR could start now.
.PP
\fBrun\fR and \fBlocal\fR return the status of the command that they are given.
.SH ENVIRONMENT
.TP
.B HADOOP_CONF_DIR
The folder with yarn\-site.xml. Without it, commands look for the cluster of \fBheddle local\fR,
and then in /etc/heddle.
.TP
.BR HADOOP_USER_NAME ", " HADOOP_PROXY_USER
The name to call under, and the user to act for, where the cluster allows that.
.TP
.B NO_COLOR
Turns colours off. They are used only on a terminal.
.SH "SEE ALSO"
.BR yarn (1)
)";

// "\&" keeps a line that starts with a full stop from being a request.
std::string Roff(const std::string& text) {
  return "\\&" + absl::StrReplaceAll(text, {{"\\", "\\e"},
                                            {"-", "\\-"},
                                            {"\"", "\\(dq"},
                                            {"'", "\\(aq"},
                                            {"`", "\\(ga"},
                                            {"~", "\\(ti"},
                                            {"\n\n", "\n.sp\n\\&"},
                                            {"\n", "\n\\&"}});
}

void AddCommand(const CommandHelp& command, const std::string& path, std::string& page) {
  page += fmt::format(".SS \"{}\"\n{}.\n", Roff(path), Roff(command.description));
  if (!command.footer.empty()) page += fmt::format(".PP\n{}\n", Roff(command.footer));
  for (const CommandHelp::Option& option : command.options) {
    if (std::ranges::count(option.names, "--help") > 0) continue;
    const std::string names =
        option.names.empty() ? "" : fmt::format("\\fB{}\\fR ", Roff(Join(option.names, ", ")));
    page += fmt::format(".TP\n{}\\fI{}\\fR\n{}.\n", names, Roff(option.value),
                        Roff(option.description));
  }
  for (const CommandHelp& each : command.commands) AddCommand(each, path + " " + each.name, page);
}

}  // namespace

std::string ManualPage(const CommandHelp& program) {
  std::string page = fmt::format(
      ".TH HEDDLE 1 \"\" Heddle\n.nh\n.ad l\n.SH NAME\nheddle \\- a cluster resource manager that "
      "replaces Hadoop YARN\n"
      ".SH SYNOPSIS\n.B heddle\n.I COMMAND\n.RI [ OPTIONS ]\n.SH DESCRIPTION\n{}\n.PP\n{}\n.SH "
      "COMMANDS\n",
      Roff(program.description), Roff(program.footer));
  for (const CommandHelp& command : program.commands)
    AddCommand(command, "heddle " + command.name, page);
  return page + kEnding;
}

}  // namespace heddle::cli
