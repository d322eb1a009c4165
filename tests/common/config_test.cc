#include "common/config.h"

#include <array>
#include <cstdlib>

#include "common/keys.h"
#include "common/settings_reader.h"
#include "support/support.h"

namespace heddle {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

std::string Property(std::string_view name, std::string_view value, std::string_view more = "") {
  return fmt::format("<property><name>{}</name><value>{}</value>{}</property>\n", name, value,
                     more);
}

std::string Site(std::string_view body) {
  return fmt::format(
      "<configuration xmlns:xi='http://www.w3.org/2001/XInclude'>\n{}</configuration>", body);
}

class ConfigTest : public testing::Test {
 protected:
  Result<Config> LoadText(const std::string& text) {
    folder.Write("yarn-site.xml", text);
    return Config::Load(folder.path(),
                        std::array<std::string_view, 2>{"core-site.xml", "yarn-site.xml"});
  }

  Result<Config> Load(const std::string& body) { return LoadText(Site(body)); }

  static std::string Get(const Result<Config>& config, std::string_view key) {
    return config.ok() ? config->Get(key)->value_or("(unset)") : config.status().message();
  }

  TempFolder folder;
};

TEST_F(ConfigTest, LaterFilesWinUnlessFinal) {
  folder.Write("core-site.xml",
               Site(Property("a", "1") + Property("b", "1", "<final>true</final>")));
  const Result<Config> config = Load(Property("a", "2") + Property("b", "2"));
  EXPECT_EQ(Get(config, "a"), "2");
  EXPECT_EQ(Get(config, "b"), "1");
  EXPECT_THAT(config->warnings(),
              ElementsAre(AllOf(HasSubstr("yarn-site.xml:3"), HasSubstr("core-site.xml:3"))));
}

TEST_F(ConfigTest, AFinalKeyWithNoValueStaysUnset) {
  EXPECT_EQ(Get(Load(Property("a", "", "<final>true</final>") + Property("a", "1")), "a"),
            "(unset)");
}

TEST_F(ConfigTest, OnlyAnAttributeCanSetAnEmptyValue) {
  const Result<Config> config = Load(Property("a", "") + "<property name=' b ' value=''/>");
  EXPECT_EQ(Get(config, "a"), "(unset)");
  EXPECT_EQ(Get(config, "b"), "");
}

TEST_F(ConfigTest, ExpandsVariables) {
  setenv("CONFIG_TEST_SET", "here", 1);
  setenv("CONFIG_TEST_EMPTY", "", 1);
  const std::map<std::string, std::string> cases = {
      {"${x}/${x}", "1/1"},
      {"${name${x}}", "nested"},
      {"${unbound}/${x}", "${unbound}/${x}"},
      {"${a}", "${a}"},
      {"${ x} ${x}", "${ x} 1"},
      {"${yarn.resourcemanager.address}", "127.0.0.1:8032"},
      {"${env.CONFIG_TEST_SET}", "here"},
      {"${env.CONFIG_TEST_UNSET-d}", "d"},
      {"${env.CONFIG_TEST_EMPTY-d}", ""},
      {"${env.CONFIG_TEST_EMPTY:-d}", "d"},
  };
  for (const auto& [text, expected] : cases) {
    EXPECT_EQ(
        Get(Load(Property("x", "1") + Property("name1", "nested") + Property("a", text)), "a"),
        expected);
  }
}

TEST_F(ConfigTest, RefusesVariablesThatLoop) {
  EXPECT_THAT(Load(Property("a", "${b}") + Property("b", "${a}"))->Get("a"),
              Fails(Code::kInvalid, "loop"));
}

TEST_F(ConfigTest, OldNamesMeanTheCurrentKey) {
  EXPECT_EQ(Get(Load(Property("fs.default.name", "file:///")), "fs.defaultFS"), "file:///");
}

TEST_F(ConfigTest, IncludesAreRelativeToTheirFile) {
  folder.Write("sub/one.xml", Site("<xi:include href='two.xml'/>"));
  folder.Write("sub/two.xml", Site(Property("a", "included")));
  const Result<Config> config =
      Load("<xi:include href='sub/one.xml'/><xi:include href='absent.xml'><xi:fallback>" +
           Property("b", "fallback") + "</xi:fallback></xi:include>");
  EXPECT_EQ(Get(config, "a"), "included");
  EXPECT_EQ(Get(config, "b"), "fallback");
}

TEST_F(ConfigTest, NamesTheLineOfEachFaultInAFile) {
  EXPECT_THAT(Load("<xi:include href='absent.xml'/>"), Fails(Code::kInvalid, "yarn-site.xml:2"));
  EXPECT_THAT(Load("<xi:include href='./yarn-site.xml'/>"),
              Fails(Code::kInvalid, "includes itself"));
  EXPECT_THAT(Load("\n<property></name>"), Fails(Code::kInvalid, "yarn-site.xml:3"));
  EXPECT_THAT(LoadText(""), Fails(Code::kInvalid, "yarn-site.xml"));
}

TEST_F(ConfigTest, ReadsInternalEntitiesButNoOtherFile) {
  const std::string site = Site(Property("a", "&e;"));
  EXPECT_EQ(Get(LoadText("<!DOCTYPE c [<!ENTITY e 'text'>]>" + site), "a"), "text");
  folder.Write("secret", "secret");
  EXPECT_THAT(LoadText("<!DOCTYPE c [<!ENTITY e SYSTEM 'secret'>]>" + site),
              Fails(Code::kInvalid, "external entity"));
}

TEST_F(ConfigTest, ReadsFilesAsEditorsSaveThem) {
  const std::string body = "<configuration>\r\n<property><name>\r\n a </name><value>";
  const std::string end = "</value></property></configuration>\r\n";
  EXPECT_EQ(Get(LoadText("\xEF\xBB\xBF" + body + "<![CDATA[é]]><!-- x -->" + end), "a"), "é");
  EXPECT_EQ(Get(LoadText("<?xml version='1.0' encoding='ISO-8859-1'?>" + body + "\xE9" + end), "a"),
            "é");
}

TEST_F(ConfigTest, BlankLinesBeforeTheDeclarationKeepTheirCount) {
  const std::string text = "\n \n<?xml version='1.0'?>" + Site(Property("a", "1"));
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char letter : text) {
    little += {letter, '\0'};
    big += {'\0', letter};
  }
  for (const std::string& bytes : {text, "\xEF\xBB\xBF" + text, little, big}) {
    const Result<Config> config = LoadText(bytes);
    ASSERT_OK(config);
    EXPECT_THAT(config->Find("a")->origin, EndsWith("yarn-site.xml:4"));
  }
}

TEST_F(ConfigTest, CountsLinesInALongFile) {
  const Result<Config> config =
      Load(std::string(70'000, '\n') + "<property>\n<name>a</name><value>1</value></property>");
  EXPECT_THAT(config->Find("a")->origin, EndsWith("yarn-site.xml:70002"));
}

TEST_F(ConfigTest, OneFaultDoesNotHideTheNext) {
  folder.Write("core-site.xml", "<configuration>");
  EXPECT_THAT(Load("<xi:include href='one.xml'/>\n<xi:include href='two.xml'/>").status().message(),
              AllOf(HasSubstr("core-site.xml:1"), HasSubstr("yarn-site.xml:2"),
                    HasSubstr("yarn-site.xml:3")));
}

TEST_F(ConfigTest, WarnsOfEachWayToLoseAValue) {
  const Result<Config> config = Load(
      "<propery><name>a</name><value>1</value></propery>\n"
      "<property><name>b</name><vaule>1</vaule></property>\n" +
      Property("c", "1", "<name>d</name><value>2</value>") +
      Property("e", "1", "<value>2</value>") + Property("f", "1") + Property("f", " 1") +
      Property("f", "2"));
  EXPECT_THAT(config->warnings(),
              ElementsAre(HasSubstr(":2: a: it is ignored"), HasSubstr(":3: b: it is ignored"),
                          HasSubstr(":4: c: it is ignored"), HasSubstr(":5: e: only the last"),
                          HasSubstr(":8: f: this replaces")));
}

TEST_F(ConfigTest, AKeyIsReadUnderItsOldNameOrAsAVariable) {
  SettingsReader reader(
      *Load(Property("fs.default.name", "${a}") + Property("a", "1") + Property("b", "1")));
  reader.Find("fs.default.name");
  EXPECT_TRUE(reader.WasRead("fs.defaultFS"));
  EXPECT_TRUE(reader.WasRead("a"));
  EXPECT_FALSE(reader.WasRead("b"));
}

TEST_F(ConfigTest, ASchedulersFileCannotMoveTheDaemon) {
  folder.Write("queues.xml", Site(Property(keys::kManagerHost.name, "elsewhere") +
                                  Property(keys::kMinimumMemory.name, "512")));
  SettingsReader reader(*Load(""));
  reader.AddFile("queues.xml");
  EXPECT_EQ(reader.Get(keys::kManagerHost), keys::kManagerHost.default_value);
  EXPECT_EQ(reader.Get(keys::kMinimumMemory), 512);
}

TEST_F(ConfigTest, ReaderNamesEveryBadValueWithItsLine) {
  const Result<Config> config =
      Load(Property(keys::kMinimumMemory.name, "lots") + Property(keys::kHaEnabled.name, "yes") +
           Property(keys::kMaxAttempts.name, "\n 0x10 "));
  SettingsReader reader(*config);
  reader.Get(keys::kMinimumMemory);
  reader.Get(keys::kHaEnabled);
  EXPECT_EQ(reader.Get(keys::kGlobalMaxAttempts), 16);
  EXPECT_THAT(reader.status().message(),
              AllOf(HasSubstr("yarn-site.xml:2: yarn.scheduler.minimum-allocation-mb: 'lots'"),
                    HasSubstr("yarn-site.xml:3: yarn.resourcemanager.ha.enabled: 'yes'")));
}

}  // namespace
}  // namespace heddle
