#include "nodemanager/localizer/name_nodes.h"

#include "support/support.h"

namespace heddle::nodemanager {
namespace {

using testing::ElementsAre;

Result<std::vector<std::string>> Find(const std::string& scheme, const std::string& host, int port,
                                      const std::vector<std::string>& settings) {
  Config config;
  for (const std::string& setting : settings) EXPECT_OK(config.Override(setting));
  const NameNodes name_nodes(config);
  return name_nodes.Of(name_nodes.Qualify({.scheme = scheme, .host = host, .port = port}));
}

TEST(NameNodesTest, APlainHostKeepsItsNameAndGetsTheWebPort) {
  EXPECT_THAT(*Find("hdfs", "nn", 9000, {}), ElementsAre("http://nn:9870"));
  EXPECT_THAT(*Find("hdfs", "nn", -1, {"dfs.namenode.http-address=other:50070"}),
              ElementsAre("http://nn:50070"));
  EXPECT_THAT(*Find("hdfs", "nn", -1, {"dfs.http.policy=HTTPS_ONLY"}),
              ElementsAre("https://nn:9871"));
  EXPECT_THAT(*Find("webhdfs", "gateway", 14000, {}), ElementsAre("http://gateway:14000"));
  EXPECT_THAT(*Find("", "", -1, {"fs.default.name=hdfs://nn:9000/"}),
              ElementsAre("http://nn:9870"));
  EXPECT_THAT(Find("hdfs", "", -1, {}), Fails(Code::kInvalid, "fs.defaultFS"));
}

TEST(NameNodesTest, ANameServiceHasEachOfItsNameNodes) {
  const std::vector<std::string> site = {"dfs.ha.namenodes.ns=a, b, c",
                                         "dfs.namenode.rpc-address.ns.a=one:8020",
                                         "dfs.namenode.http-address.ns.a=web:1",
                                         "dfs.namenode.rpc-address.ns.b=two:8020",
                                         "dfs.namenode.http-address.ns.b=0.0.0.0:2",
                                         "dfs.namenode.rpc-address.ns.c=three:8020",
                                         "dfs.namenode.rpc-address.lone=four:8020",
                                         "dfs.namenode.http-address.lone=four:4"};

  EXPECT_THAT(*Find("hdfs", "ns", 8020, site),
              ElementsAre("http://web:1", "http://two:2", "http://three:9870"));
  EXPECT_THAT(*Find("hdfs", "two", -1, site), ElementsAre("http://two:2"));
  EXPECT_THAT(*Find("hdfs", "lone", -1, site), ElementsAre("http://four:4"));
}

}  // namespace
}  // namespace heddle::nodemanager
