#include <array>

#include "cli/config/commands.h"
#include "common/audit/names.h"
#include "common/key.h"

namespace heddle::cli {
namespace {

constexpr std::string_view kIntroduction = R"(# Settings

Every key that Heddle acts on. [Configuration](configuration.md) says how the files are read. This
page comes from the declarations in the code: `heddle config reference > docs/settings.md`.

A size or a time is in the unit shown, unless it names another: `8g`, `30s`, `10m`. A list is
separated by commas. `<queue>` is a full path, such as `root.sales.daily`. For queues that are
made on demand, it is a template: `PATH.leaf-queue-template`, or
`PATH.auto-queue-creation-v2.template`, `.leaf-template` or `.parent-template`.
)";

// Outside backquotes, Markdown would take <user> for a tag. A bar would end the cell anywhere.
std::string Cell(std::string_view text) {
  std::string cell;
  bool is_code = false;
  for (const char letter : text) {
    is_code ^= letter == '`';
    if (letter == '|' || (!is_code && (letter == '<' || letter == '*'))) cell += '\\';
    cell += letter;
  }
  return cell;
}

std::string CodeCell(std::string_view text) {
  return text.empty() ? "" : Cell(fmt::format("`{}`", text));
}

}  // namespace

std::string SettingsReference() {
  using audit::Part;
  constexpr auto kSections = std::to_array<std::pair<Part, std::string_view>>({
      {Part::kShared, "Both daemons"},
      {Part::kResourceManager, "ResourceManager"},
      {Part::kCapacity, "Capacity Scheduler"},
      {Part::kFair, "Fair Scheduler"},
      {Part::kNodeManager, "NodeManager"},
  });
  std::string page(kIntroduction);
  for (const auto& [part, title] : kSections) {
    page +=
        fmt::format("\n## {}\n\n| Key | Form | Default | Meaning |\n|---|---|---|---|\n", title);
    for (const auto& [name, key] : Key::All()) {
      if (audit::PartOf(name) != part) continue;
      page += fmt::format("| {} | {} | {} | {} |\n", CodeCell(name), key->Form(),
                          CodeCell(key->default_value), Cell(key->help));
    }
  }
  return page;
}

}  // namespace heddle::cli
