#include "resourcemanager/store/format.h"

#include <google/protobuf/text_format.h>
#include <google/protobuf/util/message_differencer.h>

#include "resourcemanager/store/application_record.h"
#include "support/support.h"

namespace heddle::resourcemanager {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct MemoryStore : rpc::Store {
  Result<rpc::Records> ReadAll() override { return records; }
  Status Write(const rpc::Writes& writes) override {
    for (const auto& [key, value] : writes) records[key] = value.value_or("");
    return {};
  }

  rpc::Records records;
};

// Every field is set, and none to its default.
store::Application FullRecord() {
  store::Application wire;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(R"(
      submission {
        user: "ann" groups: "eng" name: "sort\377" type: "SPARK" queue: "q" tags: "a"
        view_acl: "" modify_acl: "bob" label: "gpu" max_attempts: 3 keep_containers: true
        failure_window_ms: 4 lifetime_ms: 5 unmanaged: false master_launch: "launch" standing: 2
        master_asks {
          location: "*" relax_locality: true label: "ssd" size { of { key: "vcores" value: 6 } }
        }
      }
      queue: "root.q" priority: 7 state: FINISHED final_status: APP_FAILED diagnostics: "why"
      submit_time: 8 launch_time: 9 finish_time: 10 requeues: 11 late_gangs: 12 is_tethered: true
      attempts {
        state: FINISHING master_container: 13 master_node { host: "n" port: 14 } host: "h" port: 15
        tracking_url: "url" diagnostics: "since" progress: 0.5 start_time: 16 finish_time: 17
        counts_as_failure: true
      }
      nodes_used { host: "m" port: 18 }
      used_seconds { of { key: "memory-mb" value: 19 } }
      history {
        startup_ms: 20 first_launched: 21 last_active: 22
        ended {
          priority: 23 count: 24 seconds: 25 square_seconds: 26 first_granted: 27
          size { of { key: "memory-mb" value: 28 } }
        }
      })",
                                                            &wire));
  return wire;
}

TEST(FormatTest, AnApplicationLosesNothing) {
  const Result<cluster::StoredApplication> read = Decode({1, 2}, FullRecord(), {});
  ASSERT_OK(read);
  EXPECT_OK(read->obstacle);
  const store::Application again = Encode(*read, {});
  EXPECT_TRUE(google::protobuf::util::MessageDifferencer::Equals(again, FullRecord()))
      << again.DebugString();
}

TEST(FormatTest, AMasterThatNeedsAnUnknownTypeHasAnObstacle) {
  store::Application wire = FullRecord();
  (*wire.mutable_submission()->mutable_master_asks(0)->mutable_size()->mutable_of())["tpu"] = 1;
  EXPECT_THAT(Decode({1, 2}, wire, {})->obstacle, Fails(Code::kInvalid, "'tpu'"));
}

TEST(FormatTest, ALaterVersionAndAForeignStoreAreRefused) {
  MemoryStore store;
  store.records["other"] = "data";
  EXPECT_THAT(ReadContents(store, {}), Fails(Code::kFailed, "not Heddle's"));

  store::Header header;
  header.set_version(kStoreVersion + 1);
  store.records["header"] = header.SerializeAsString();
  EXPECT_THAT(ReadContents(store, {}), Fails(Code::kFailed, "Run a later one"));
}

TEST(FormatTest, EachDamagedRecordIsNamedAndTheOthersAreRead) {
  MemoryStore store;
  EXPECT_OK(store.Write(EncodeEpoch(4)));
  store.records["application_1_0001"] = "\xff";
  store.records["application_1_0002"] = "";
  store.records["application_1_0003"] = FullRecord().SerializeAsString();

  const Result<StoreContents> contents = ReadContents(store, {});

  ASSERT_OK(contents);
  EXPECT_EQ(contents->epoch, 4);
  EXPECT_THAT(contents->damaged,
              ElementsAre(HasSubstr("application_1_0001"), HasSubstr("application_1_0002")));
  EXPECT_EQ(contents->cluster.applications.size(), 1);
}

}  // namespace
}  // namespace heddle::resourcemanager
