#include "nodemanager/runtime/launch_script.h"

#include <cstdlib>

#include "common/container_files.h"
#include "common/text.h"
#include "nodemanager/runtime/work_folder.h"
#include "support/support.h"

namespace heddle::nodemanager {
namespace {

using testing::StartsWith;

class LaunchScriptTest : public testing::Test {
 protected:
  void Set(const std::string& name, const std::string& value) {
    hadoop::StringStringMap& variable = *launch.mutable_context()->add_environment();
    variable.set_key(name);
    variable.set_value(value);
  }

  // Runs the script with a real shell, and returns its stdout.
  std::string Run(const std::string& command = "") {
    launch.mutable_context()->clear_command();
    launch.mutable_context()->add_command(command);
    const Result<std::string> script =
        LaunchScript(launch, {site, {{"USER", "o'n$e"}}, folder.path()});
    EXPECT_OK(script);
    const fs::path path = folder.Write("script", *script);
    const std::string line =
        fmt::format("env -i {} {} >{}", StyleOf(launch).shell, ShellQuote(path.native()),
                    ShellQuote((folder.path() / "stdout").native()));
    EXPECT_EQ(std::system(line.c_str()), 0);
    return folder.Read("stdout");
  }

  TempFolder folder;
  SiteEnvironment site{.inherited = {{"PATH", "/usr/bin:/bin"}}, .forced = {{"FORCED", "site"}}};
  node::Launch launch;
};

TEST_F(LaunchScriptTest, VariablesComeAfterThoseTheyUse) {
  Set("A", "{{B}}<CPS>a");
  Set("B", "${C}:b");
  Set("C", "c");
  Set("LOOP", "$LOOP-$A");
  EXPECT_EQ(Run("printenv A LOOP"), "c:b:a\n-c:b:a\n");
}

TEST_F(LaunchScriptTest, TheNodeOverridesTheApplicationWhichOverridesTheSite) {
  Set("USER", "claimed");
  Set("PATH", "$PATH:/more");
  Set("FORCED", "own");
  EXPECT_EQ(Run("printenv USER PATH FORCED"), "o'n$e\n/usr/bin:/bin:/more\nown:site\n");
}

TEST_F(LaunchScriptTest, ACommandIsExpandedTwice) {
  Set("A", "a");
  EXPECT_EQ(Run(R"(B=b; echo '$A' \$B)"), "a b\n");
  EXPECT_EQ(Run("echo <LOG_DIR>/x"), folder.path().string() + "/x\n");
}

TEST_F(LaunchScriptTest, AnArgvIsNotExpandedAtAll) {
  const std::string word = "$HOME `id` \"'\\ {{A}} <LOG_DIR> *\n";
  for (const char* each : {"printf", "[%s]", word.c_str(), ""}) launch.add_argv(each);
  EXPECT_EQ(Run(), "[" + word + "][]");
  launch.add_argv(std::string(1, '\0'));
  EXPECT_THAT(LaunchScript(launch, {site}), Fails(Code::kInvalid, "NUL"));
}

TEST_F(LaunchScriptTest, AddOpensDependsOnTheContainersJava) {
  site.java_home = folder.Write("8/release", "JAVA_VERSION=\"1.8.0_402\"\n").parent_path();
  EXPECT_EQ(Run("echo <ADD_OPENS>"), "\n");
  Set("JAVA_HOME", folder.Write("17/release", "X=1\nJAVA_VERSION=\"17.0.2\"\n").parent_path());
  EXPECT_THAT(Run("echo <ADD_OPENS>"), StartsWith("--add-opens=java.base/java.lang=ALL-UNNAMED"));
}

TEST(SiteEnvironmentTest, ComesFromTheSitesScripts) {
  const TempFolder conf;
  conf.Write("hadoop-env.sh",
             "echo noise\nexport JAVA_HOME=/java\nHADOOP_HOME=/hadoop\nSECRET=s\n");
  conf.Write("yarn-env.sh", "export HADOOP_YARN_HOME=/yarn\n");
  const Config config = ConfigOf(conf, {{"yarn.nodemanager.admin-env", "X=<$SECRET>"}});
  SettingsReader reader(config);
  SiteEnvironment site = SiteEnvironment::Read(reader);
  ASSERT_OK(reader.status());
  EXPECT_EQ(site.java_home, "/java");
  EXPECT_EQ(site.inherited["HADOOP_YARN_HOME"], "/yarn");
  EXPECT_EQ(site.inherited["HADOOP_CONF_DIR"], conf.path());
  EXPECT_FALSE(site.inherited.contains("SECRET"));
  EXPECT_EQ(site.forced["X"], "<s>");

  conf.Write("yarn-env.sh", "if broken");
  SiteEnvironment::Read(reader);
  EXPECT_THAT(reader.status(), Fails(Code::kInvalid, "yarn-env.sh"));
}

TEST(WorkFolderTest, LinksResourcesButWritesThroughNone) {
  const TempFolder folder;
  const fs::path cached = folder.Write("cache/a.jar", "a").parent_path();
  ASSERT_OK(MakeWorkFolder(folder.path() / "one", {{"lib/*", cached}, {"x/y", cached}}, "", ""));
  EXPECT_EQ(folder.Read("one/a.jar"), "a");
  EXPECT_EQ(folder.Read("one/x/y/a.jar"), "a");

  EXPECT_FALSE(
      MakeWorkFolder(folder.path() / "two", {{"x", cached}, {"x/y", cached}}, "", "").ok());
  EXPECT_THAT(ListFolder(cached), testing::ElementsAre("a.jar"));
  for (const char* name : {"", "/abs", "a/../../b"}) EXPECT_FALSE(CheckResourceName(name).ok());
}

}  // namespace
}  // namespace heddle::nodemanager
