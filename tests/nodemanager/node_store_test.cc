#include "nodemanager/node_store.h"

#include "rpc/store/rocks_store.h"
#include "support/support.h"

namespace heddle::nodemanager {
namespace {

template <typename Record>
std::string Text(const std::vector<Record>& records) {
  std::string text;
  for (const Record& record : records) text += record.ShortDebugString();
  return text;
}

class NodeStoreTest : public testing::Test {
 protected:
  NodeStoreTest() { fs::copy(HEDDLE_STORES "/1/node", path); }

  Result<NodeStore::Contents> Open(const std::string& boot_id) {
    store.Close();
    return store.Open(path, boot_id);
  }

  TempFolder folder;
  fs::path path = folder.path() / "store";
  NodeStore store;
};

TEST_F(NodeStoreTest, AStoreOfVersion1OpensWhole) {
  const Result<NodeStore::Contents> contents = Open("first");
  ASSERT_OK(contents);
  EXPECT_EQ(contents->header.ShortDebugString(),
            R"(version: 1 boot_id: "first" incarnation: 2 port: 3 shuffle_port: 4)");
  EXPECT_EQ(Text(contents->applications),
            R"(id { id: 5 cluster_timestamp: 6 } user: "ann" folders: "/a" shuffle_token: "t" )"
            R"(node_keys { key: 7 value: "k" })");
  EXPECT_EQ(Text(contents->containers),
            R"(grant { container_id { id: 8 } version: 9 } launch { argv: "true" } stop { )"
            R"(status: -105 diagnostics: "why" } exit { status: 10 } is_heard: true)");
  EXPECT_EQ(Text(contents->copies),
            R"(resource { resource { file: "/f" } type: ARCHIVE } shelf: "s" folder: "/c" )"
            R"(bytes: 11 application { id: 5 })");
}

TEST_F(NodeStoreTest, OnlyThePortsOutliveAReboot) {
  const Result<NodeStore::Contents> first = Open("second");
  ASSERT_OK(first);
  EXPECT_OK(store.Put(first->header));

  for (const Result<NodeStore::Contents>& contents : {first, Open("second")}) {
    EXPECT_EQ(contents->header.port(), 3);
    EXPECT_FALSE(contents->header.has_incarnation());
    EXPECT_EQ(Text(contents->applications) + Text(contents->containers) + Text(contents->copies),
              "");
  }
}

TEST_F(NodeStoreTest, ALaterVersionIsRefused) {
  kept::Header header;
  header.set_version(NodeStore::kVersion + 1);
  EXPECT_OK((*rpc::OpenRocksStore(path, rpc::Outlives::kProcess))
                ->Write({{"header", header.SerializeAsString()}}));

  EXPECT_THAT(Open("second"), Fails(Code::kFailed, "Run a later one"));
}

}  // namespace
}  // namespace heddle::nodemanager
