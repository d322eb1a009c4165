#include <zlib.h>

#include "simulator/input_fixture.h"

namespace heddle::simulator {
namespace {

using std::chrono::seconds;
using testing::ElementsAre;
using testing::HasSubstr;

// 256 MiB in and nothing shuffled; then 1 MiB in, with 1 GiB each shuffled and written.
constexpr std::string_view kSwim =
    "job0\t10\t10\t268435456\t0\t5\n"
    "job1\t30\t20\t1048576\t1073741824\t1073741824\n";

class TraceTest : public InputTest {
 protected:
  std::vector<std::string> JobsOf(std::string_view text) {
    return Describe(Must(Read("trace", text)).jobs);
  }

  Result<Workload> ReadWith(std::string_view trace, std::string_view options) {
    folder.Write("data/trace", trace);
    return Read("w.toml", fmt::format("[[traces]]\nfile = 'data/trace'\n{}", options));
  }

  fs::path Gzip(const fs::path& name, std::string_view text) const {
    fs::path path = folder.path() / name;
    gzFile file = gzopen(path.c_str(), "wb");
    gzfwrite(text.data(), 1, text.size(), file);
    gzclose(file);
    return path;
  }
};

TEST_F(TraceTest, ModelsSwimsTasksFromItsBytes) {
  EXPECT_THAT(JobsOf(kSwim), ElementsAre("job0 @10000 2x1024:1 18000ms",
                                         "job1 @30000 1x1024:1 2125ms 2x1024:1 130000ms"));
  EXPECT_THAT(warnings, ElementsAre());
}

TEST_F(TraceTest, TakesOptions) {
  const Workload workload = Must(ReadWith(kSwim, R"(
    speed_up = 10
    block = 64
    rate = "64m"
    overhead = 0
    max_reducers = 1
    reduce_size = "2g"
    master = "3g"
    queue = "batch")"));
  ASSERT_THAT(Describe(workload.jobs), ElementsAre("job0 @1000 4x1024:1 1000ms",
                                                   "job1 @3000 1x1024:1 16ms 1x2048:1 32000ms"));
  EXPECT_EQ(workload.jobs[1].master, Resources(3072, 1));
  EXPECT_EQ(workload.jobs[1].queue, "batch");
  EXPECT_EQ(Must(ReadWith(kSwim, "first = 1")).jobs.size(), 1);
  EXPECT_THAT(ReadWith(kSwim, "blokc = 1"), Faults("w.toml:3: blokc: no such key here; did you"));
  EXPECT_THAT(ReadWith(kSwim, "machine_memory = 1"), Faults("no such key"));
  EXPECT_THAT(ReadWith(kSwim, "rate = 0"), Faults("w.toml:3: rate"));
  EXPECT_THAT(ReadWith(kSwim, "format = 'google'"), Faults("trace:1: a row of job_events has 8"));
}

TEST_F(TraceTest, ReadsRowsAsPeopleSaveThem) {
  const std::vector<std::string> clean = JobsOf("a\t1\t1\t2\t3\t4\nb\t2\t1\t5\t6\t7\n");
  for (const std::string_view text : {
           "\uFEFFa\t1\t1\t2\t3\t4\r\nb\t2\t1\t5\t6\t7\r\n\r\n",
           "a\t1\t1\t2\t3\t4\rb\t2\t1\t5\t6\t7",
           "# 2 jobs\n\n a \t 1\t1\t2\t3\t4\t\t\n\t\t\nb\t2\t1\t5\t6\t7 \n",
           "Jobs\nname;time;gap;in;shuffle;out\n\"a\";\"1\";1;2;3;4\nb;2;1;5;6;7\n",
           "b,2,1,5,6,7\na,1.0,1,2E+0,3,4\n",
           "a  1 1   2 3 4\n  b  2 1   5 6 7\n",
       }) {
    EXPECT_EQ(JobsOf(text), clean) << text;
  }
}

TEST_F(TraceTest, NamesABadRow) {
  const std::string good(kSwim);
  EXPECT_THAT(Read("t.tsv", good + "\r\nj\t1\t1\tx\t0\t0"),
              Faults("t.tsv:4: column 4 (input bytes): 'x' is not a number"));
  EXPECT_THAT(Read("t.tsv", "j\t1\t1\tx\t0\t0\n" + good), Faults("t.tsv:1: column 4"));
  EXPECT_THAT(Read("t.tsv", good + "j\t-1\t1\t0\t0\t0"), Faults("t.tsv:3: column 2"));
  EXPECT_THAT(Read("t.tsv", good + "j\t1\t1"),
              Faults("t.tsv:3: a row of SWIM has 6 columns, not 3"));
  EXPECT_THAT(Read("t.tsv", good + "Total\t1\t1\t1\t1\t1"), Faults("t.tsv:3: a row of totals"));
  EXPECT_THAT(Read("t.tsv", "1\t2\t3\t4"), Faults("t.tsv:1: this row, of 4 columns"));
}

TEST_F(TraceTest, ReadsGzipAndRefusesWhatIsNoTrace) {
  const fs::path path = Gzip("day.tsv.gz", kSwim);
  const Workload workload = Must(ReadFiles({path}));
  EXPECT_EQ(workload.name, "day");
  EXPECT_EQ(Describe(workload.jobs), JobsOf(kSwim));
  fs::resize_file(path, fs::file_size(path) - 10);
  EXPECT_THAT(ReadFiles({path}), Faults("day.tsv.gz: unexpected end of file"));
  EXPECT_THAT(ReadFiles({folder.path() / "absent"}).status().message(), HasSubstr("No such file"));
  EXPECT_THAT(Read("t", " \n"), Faults("t: it is empty"));
  EXPECT_THAT(Read("t", std::string_view("j\0o\0", 4)), Faults("save it as UTF-8"));
  EXPECT_THAT(Read("t", R"({"other": 1})"), Faults("it is not an SLS"));
  EXPECT_THAT(Read("t", R"({"job.tasks": [], "mapTasks": []})"), Faults("could be sls or rumen"));
}

constexpr std::string_view kSls = R"({"num.nodes": 5, "num.racks": 2}
{"job.start.ms": 500, "job.id": "etl", "job.count": 2, "job.user": "bob", "job.queue.name": "q",
 "am.memory-mb": 2048,  // A comment.
 "job.tasks": [
  {"container.type": "reduce", "container.duration.ms": "7", "container.yarn.io/gpu": 1},
  {"count": 2, "container.duration.ms": 10, "container.memory-mb": 3072, "container.vcores": 2},
  {"container.start.ms": 600, "container.end.ms": 640, "container.colour": "red"}]}
)";

TEST_F(TraceTest, ReadsSlsJobs) {
  const Workload workload = Must(Read("t.json", kSls));
  ASSERT_THAT(Describe(workload.jobs), ElementsAre("etl-1 @500 3x3072:2 20ms 1x1024:1 7ms",
                                                   "etl-2 @500 3x3072:2 20ms 1x1024:1 7ms"));
  const Job& job = workload.jobs[0];
  EXPECT_EQ(std::tie(job.user, job.queue, job.master), std::tuple("bob", "q", Resources(2048, 1)));
  EXPECT_THAT(job.stages[0].durations, ElementsAre(Duration(10), Duration(10), Duration(40)));
  EXPECT_EQ(job.stages[1].size[kGpu], 1);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("t.json:2: a job's tasks of one type"),
                                    HasSubstr("t.json:7: the key 'container.colour' is ignored")));
  ASSERT_EQ(workload.nodes.size(), 2);
  EXPECT_EQ(workload.nodes[0].count + workload.nodes[1].count, 5);
}

TEST_F(TraceTest, AnSlsTopologyReplacesTheCountOfNodes) {
  const fs::path topology = folder.Write("n.json", R"json([
    {"rack": "r1", "nodes": [{"node": "a"}, {}]},
    {"rack": "r2", "nodes": [{"memory-mb": 2048, "labels": "x(exclusive=false)"}]}])json");
  const Workload workload = Must(ReadFiles({folder.Write("t.json", kSls), topology}));
  ASSERT_EQ(workload.nodes.size(), 2);
  EXPECT_EQ(workload.nodes[0].capacity, Resources(10240, 10));
  const NodeGroup& node = workload.nodes[1];
  EXPECT_EQ(std::tie(node.rack, node.label, node.capacity),
            std::tuple("/r2", "x", Resources(2048, 10)));
}

TEST_F(TraceTest, NamesTheLineOfBadJson) {
  const auto after_good = [&](const std::string& text) {
    return Read("t.json", std::string(kSls) + text);
  };
  EXPECT_THAT(after_good("{\n\"job.start.ms\": ,"), Faults("t.json:9: syntax error"));
  EXPECT_THAT(after_good("{\"job.start.ms\": 1"), Faults("t.json:8: syntax error"));
  EXPECT_THAT(after_good("\n{}"), Faults("t.json:9: 'job.start.ms' is missing"));
  EXPECT_THAT(after_good("7"), Faults("t.json:8: a JSON object is expected"));
  EXPECT_THAT(after_good("{\"job.start.ms\": 1, \"job.tasks\": [\n{}]}"),
              Faults("t.json:9: job.tasks: it needs container.duration.ms"));
  EXPECT_THAT(after_good(R"({"job.start.ms": 1, "job.tasks": [{"container.start.ms": 2,
                            "container.end.ms": 1}]})"),
              Faults("t.json:8: a task ends before it starts"));
  EXPECT_THAT(after_good("{\"a\": " + std::string(100000, '[')), Faults("nested too deeply"));
}

TEST_F(TraceTest, ReadsRumen) {
  const Workload workload = Must(Read("t.json", R"(
    {"jobID": "job_77_0002", "jobName": "Sort", "submitTime": 1400000005000, "user": null,
     "mapTasks": [{"attempts": [{"startTime": 10, "finishTime": 15, "result": "FAILED"}]}]}
    {"jobID": "job_77_0001", "jobName": "Sort", "submitTime": 1400000000000, "user": "eve",
     "jobProperties": {"mapreduce.map.memory.mb": "2048", "mapreduce.reduce.memory.mb": "-1",
                       "mapreduce.job.reduce.slowstart.completedmaps": "0.8"},
     "mapTasks": [{"attempts": [{"startTime": 10, "finishTime": 40, "result": "SUCCESS"},
                                {"startTime": 30, "finishTime": 41, "result": "KILLED"}]},
                  {"attempts": [{"startTime": -1, "finishTime": -1}]}],
     "reduceTasks": [{"attempts": [{"startTime": 20, "finishTime": 90, "result": "SUCCESS"}]}]}
    {"submitTime": 1300000000000, "mapTasks": []})"));
  // The reducer's first 20 ms were spent waiting for the map.
  ASSERT_THAT(Describe(workload.jobs), ElementsAre("Sort-0001 @0 1x2048:1 30ms 1x1024:1 50ms",
                                                   "Sort-0002 @5000 1x1024:1 5ms"));
  EXPECT_EQ(workload.jobs[0].user, "eve");
  EXPECT_EQ(workload.jobs[0].slow_start, 0.8);
  EXPECT_EQ(workload.jobs[0].master, Resources(1536, 1));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("t.json:11: a job"), HasSubstr("t.json:9: a task")));
}

TEST_F(TraceTest, ReadsGooglesPartsInAnyOrder) {
  const fs::path first = folder.Write("g/task_events/part-1.csv",
                                      "0,,9,0,5,1,Old=,0,0,0.1,0.1,0,0\n"
                                      "1000000,,7,0,,0,A1/b+=,0,2,0.0625,0.03125,0,\n"
                                      "2000000,,7,0,5,1,A1/b+=,0,2,0.0625,0.03125,0,0\n"
                                      "3000000,,7,0,5,2,A1/b+=,0,2,0.0625,0.03125,0,0\n"
                                      "4000000,,8,0,5,1,C=,0,9,0.5,0.5,0,0\n");
  const fs::path second = folder.Write("g/task_events/part-2.csv",
                                       "5000000,,7,0,6,1,A1/b+=,0,2,0.0625,0.03125,0,0\n"
                                       "6000000,,9,0,5,4,Old=,0,0,,,,\n"
                                       "7000000,,7,0,6,4,A1/b+=,0,2,0.0625,0.03125,0,0\n"
                                       "9223372036854775807,,9,1,5,4,Old=,0,0,,,,\n"
                                       "8000000,,8,0,5,4,C=,0,9,0.5,0.5,0,0\n");
  const auto expected = ElementsAre("Ab-7 @0 1x1024:2 2000ms", "C-8 @3000 1x8192:4 4000ms");
  EXPECT_THAT(Describe(Must(ReadFiles({first, second})).jobs), expected);
  EXPECT_THAT(Describe(Must(ReadFiles({second, first})).jobs), expected);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("cut down"), HasSubstr("is left out (and 1 more)")));

  const fs::path names = folder.Write("g/job_events/part-1.csv", "1,,7,0,A1/b+=,0,X=,Night9ly=\n");
  folder.Write("g/README", "About these files.");
  const Workload workload = Must(ReadFiles({folder.path() / "g"}));
  ASSERT_EQ(workload.jobs.size(), 2);
  EXPECT_EQ(workload.jobs[0].name, "Nightly-7");
  EXPECT_EQ(workload.jobs[1].priority, 9);
  EXPECT_THAT(ReadFiles({names}), Faults("no jobs without task_events"));
  EXPECT_THAT(Read("t.csv", "1,,7,0,5,9,A=,0,2,0,0,0,0"), Faults("t.csv:1: column 6 (event)"));
}

constexpr std::string_view kHistory = R"({"applications": [
  {"id": "a_1", "name": "sort", "user": "bob", "queue": "root.q", "priority": 2, "tags": [],
   "submit_time": "2026-05-01T10:00:00Z", "launch_time": "2026-05-01T10:00:01Z",
   "finish_time": "2026-05-01T10:01:00Z", "startup": "2.500s", "wind_down": "5s",
   "master_size": {"memory_mb": 2048, "vcores": 1, "other": {}},
   "tasks": [
    {"size": {"memory_mb": 3072, "vcores": 2, "other": {"yarn.io/gpu": "1"}}, "count": "1",
     "mean": "9s", "deviation": "0s", "first_granted": "20s"},
    {"size": {"memory_mb": 1024, "vcores": 1}, "count": "8", "mean": "4s", "deviation": "1s",
     "first_granted": "3s"}]},
  {"id": "a_2", "name": "flow", "tags": ["heddle.launcher=1024:1+1024:1"],
   "submit_time": "2026-05-01T10:00:01.250Z", "launch_time": "2026-05-01T10:00:02Z",
   "finish_time": "2026-05-01T10:00:40Z", "master_size": {"memory_mb": 1024, "vcores": 1}},
  {"id": "a_3", "name": "train", "tags": ["heddle.gang=2x1024:1", "heddle.parent=a_2"],
   "submit_time": "2026-05-01T10:00:06Z", "launch_time": "2026-05-01T10:00:07Z",
   "finish_time": "2026-05-01T10:00:39Z", "master_size": {"memory_mb": 1024, "vcores": 1},
   "tasks": [{"size": {"memory_mb": 1024, "vcores": 1}, "count": "3", "mean": "30s"}]},
  {"id": "a_4", "name": "waiting", "submit_time": "2026-05-01T10:00:09Z"}]})";

TEST_F(TraceTest, ReadsAHistoryOnceThoughItIsGivenTwice) {
  const fs::path path = folder.Write("h.json", kHistory);
  const Workload workload = Must(ReadFiles({path, path}));
  ASSERT_THAT(Describe(workload.jobs),
              ElementsAre("sort @0 8x1024:1 4000ms 1x3072:2 9000ms", "flow @1250"));
  const Job& job = workload.jobs[0];
  EXPECT_EQ(std::tie(job.user, job.queue, job.priority), std::tuple("bob", "root.q", 2));
  EXPECT_EQ(std::tie(job.master, job.startup), std::tuple(Resources(2048, 1), Duration(2500)));
  EXPECT_EQ(job.wind_down, seconds(5));
  EXPECT_EQ(job.stages[0].spread, 0.25);
  EXPECT_EQ(job.stages[1].size[kGpu], 1);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("h.json:18: an application that never ran")));
}

TEST_F(TraceTest, RebuildsAHistorysLaunchersAndGangs) {
  const Job launcher = Must(ReadWith(kHistory, "queue = 'all'")).jobs.at(1);
  EXPECT_EQ(std::tie(launcher.model, launcher.startup),
            std::tuple(Job::Model::kLauncher, seconds(4)));
  ASSERT_EQ(launcher.children.size(), 1);
  const Job& gang = launcher.children[0];
  EXPECT_EQ(std::tie(gang.model, gang.stages[0].count, gang.queue),
            std::tuple(Job::Model::kGang, 2, "all"));
  EXPECT_THAT(Read("h.json", "{\"applications\": [{\"id\": \"a\",\n\"submit_time\": \"noon\"}]}"),
              Faults("h.json:2: submit_time: 'noon' is not a time"));
}

}  // namespace
}  // namespace heddle::simulator
