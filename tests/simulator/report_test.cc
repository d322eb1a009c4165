#include <nlohmann/json.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "simulator/report/csv.h"
#include "simulator/report/html/markup.h"
#include "simulator/report/html/page.h"
#include "simulator/report/json.h"
#include "simulator/report/table.h"
#include "simulator/report/verdict.h"
#include "simulator/report/words.h"

namespace heddle::simulator {
namespace {

using std::chrono::seconds;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using End = JobResult::End;

JobResult Finished(int submitted_s, int ended_s, int alone_s = 10) {
  return {.name = "job",
          .end = End::kFinished,
          .submitted = seconds(submitted_s),
          .started = seconds(submitted_s + 1),
          .ended = seconds(ended_s),
          .alone = seconds(alone_s)};
}

JobResult Lost(End end, const std::string& why) { return {.name = "big", .end = end, .why = why}; }

// Two jobs, of which the second ends at `makespan_s`.
Outcome Lasting(int makespan_s) {
  return {.jobs = {Finished(0, 10), Finished(0, makespan_s)},
          .samples = {{.to = seconds(makespan_s), .masters = 0.25, .tasks = 0.5}}};
}

// One job gets through quickly, and the other never does.
Outcome Deadlocked() {
  return {.jobs = {Finished(0, 5), Lost(End::kUnfinished, "no room")},
          .samples = {{.to = seconds(40), .masters = 1}},
          .jams = {{.at = seconds(35), .text = "AMs hold all memory"}},
          .last_progress = seconds(5),
          .deadlocked = true};
}

Outcome Refusing() { return {.jobs = {Finished(0, 10), Lost(End::kRefused, "too large")}}; }

// With seeds from 1.
Variant Ran(const std::string& name, const std::vector<Outcome>& outcomes) {
  Variant variant{.name = name};
  for (const Outcome& outcome : outcomes) variant.Record(variant.runs.size() + 1, outcome, true);
  return variant;
}

Comparison Of(std::vector<Variant> variants) {
  return {.workload = "burst", .nodes = 1, .variants = std::move(variants)};
}

TEST(Figures, TimesCountFromSubmission) {
  const Figures figures = Figures::Of({.jobs = {Finished(100, 160), Finished(110, 130)}});

  EXPECT_EQ(figures.makespan_s, 60);
  EXPECT_EQ(figures.mean_job_s, 40);
  EXPECT_EQ(figures.mean_wait_s, 1);
}

TEST(Figures, PercentilesAreByNearestRank) {
  Outcome outcome;
  for (int time_s = 200; time_s > 0; --time_s) outcome.jobs.push_back(Finished(0, time_s));

  const Figures figures = Figures::Of(outcome);

  EXPECT_THAT((std::array{figures.min_job_s, figures.p25_job_s, figures.median_job_s,
                          figures.p75_job_s, figures.p99_job_s, figures.max_job_s}),
              ElementsAre(1, 50, 100, 150, 198, 200));
}

TEST(Figures, FairnessIsOfSlowdownsAndNotOfTimes) {
  EXPECT_EQ(Figures::Of({.jobs = {Finished(0, 20, 10), Finished(0, 200, 100)}}).fairness, 1);
  EXPECT_EQ(Figures::Of({.jobs = {Finished(0, 30, 10), Finished(0, 30, 30)}}).fairness, 0.8);
  EXPECT_EQ(Figures::Of({.jobs = {Finished(0, 0, 0)}}).fairness, 1);
}

TEST(Figures, RoomIsWeightedByTimeFromTheFirstSubmission) {
  const Figures figures =
      Figures::Of({.jobs = {Finished(60, 100)},
                   .samples = {{.to = seconds(60)},
                               {.from = seconds(60), .to = seconds(70), .masters = 1},
                               {.from = seconds(70), .to = seconds(100), .tasks = 0.5}}});

  EXPECT_THAT((std::array{figures.master_room, figures.task_room, figures.idle_room}),
              ElementsAre(0.25, 0.375, 0.375));
}

TEST(Figures, ADeadlockHasNoTimesThatCouldLookGood) {
  const Figures figures = Figures::Of(Deadlocked());

  EXPECT_FALSE(figures.makespan_s || figures.mean_job_s || figures.p99_job_s || figures.fairness);
  EXPECT_EQ(figures.deadlock_at_s, 5);
  EXPECT_EQ(figures.unfinished, 1);
  EXPECT_EQ(figures.standstills, 1);
}

TEST(Figures, ADeadlockBeginsNoLaterThanItsStandstillIsReported) {
  Outcome outcome = Deadlocked();
  outcome.last_progress = seconds(500);

  EXPECT_EQ(Figures::Of(outcome).deadlock_at_s, 35);
}

TEST(Figures, AFailedJobCountsInTheMakespanAndARefusedOneDoesNot) {
  JobResult failed = Finished(20, 50);
  failed.end = End::kFailed;

  const Figures figures =
      Figures::Of({.jobs = {Lost(End::kRefused, ""), Finished(20, 30), failed}});

  EXPECT_EQ(figures.makespan_s, 30);
  EXPECT_EQ(figures.mean_job_s, 10);
}

TEST(Variant, GivesTheSpreadOverSeeds) {
  const Spread spread =
      *Ran("a", {Lasting(20), Lasting(30), Lasting(40)}).Over(&Figures::makespan_s);

  EXPECT_THAT(spread, testing::FieldsAre(30, 20, 40, 10));
}

TEST(Variant, OneDeadlockAmongSeedsIsNotAveragedAway) {
  const Variant variant = Ran("a", {Lasting(20), Deadlocked(), Lasting(20)});

  EXPECT_FALSE(variant.Mean(&Figures::makespan_s));
  EXPECT_EQ(WhyNoMakespan(variant), "DEADLOCK at 5.0 s (1 of 3 seeds)");
}

TEST(Variant, KeepsTheCourseOfTheLowestDeadlockInAnyOrder) {
  std::array<uint64_t, 3> seeds = {1, 2, 3};
  do {
    Variant variant;
    for (const uint64_t seed : seeds) {
      variant.Record(seed, seed == 1 ? Lasting(20) : Deadlocked(), false);
    }
    EXPECT_EQ(variant.course->seed, 2);
    EXPECT_TRUE(variant.course->outcome.jobs.empty() && variant.runs.at(2).jobs.empty());
  } while (std::ranges::next_permutation(seeds).found);
}

TEST(Verdict, NamesTheFastestTheSlowestAndTheDeadlocked) {
  EXPECT_EQ(Verdict(Of({Ran("none", {Deadlocked()}), Ran("static", {Lasting(60)}),
                        Ran("safe", {Lasting(20)})})),
            "“safe” finishes 2 jobs soonest, in 20.0 s; “static” takes 3.0 times as long; "
            "“none” deadlocks at 5.0 s.");
}

TEST(Verdict, ATieHasNoWinner) {
  EXPECT_EQ(Verdict(Of({Ran("a", {Lasting(900)}), Ran("b", {Lasting(901)})})),
            "“a” and “b” finish 2 jobs in 900 s.");
}

TEST(Verdict, JobTimesTellATieApart) {
  const Outcome slow_start = {.jobs = {Finished(0, 50), Finished(0, 90)}};

  EXPECT_THAT(Verdict(Of({Ran("a", {slow_start}), Ran("b", {Lasting(90)})})),
              HasSubstr("but the mean job takes 50.0 s under “b” and 70.0 s under “a”."));
}

TEST(Verdict, ToRefuseJobsIsNoWayToWin) {
  EXPECT_EQ(Verdict(Of({Ran("picky", {Refusing()}), Ran("slow", {Lasting(60)})})),
            "“slow” finishes 2 jobs in 60.0 s; “picky” finishes fewer jobs.");
  EXPECT_THAT(Verdict(Of({Ran("picky", {Refusing()})})), HasSubstr("only 1 of 2 jobs"));
}

TEST(Table, ShowsRefusalsOnlyWhereThereAreSome) {
  const Variant picky = Ran("picky", {Refusing()});

  EXPECT_THAT(Table(Of({Ran("a", {Lasting(20)})}), Columns::kFew)[0], Not(Contains("Refused")));
  EXPECT_THAT(Table(Of({picky}), Columns::kFew)[0], Contains("Refused"));
  EXPECT_THAT(Losses(picky), ElementsAre("1 job refused. The first is big: too large"));
}

TEST(Words, ARareLossDoesNotRoundToNone) { EXPECT_EQ(Counted(0.01, "job"), "0.01 jobs"); }

TEST(Json, HasNullForWhatARunLacksAndWholeCounts) {
  const auto run = ToJson(Of({Ran("none", {Deadlocked()})}))["variants"][0]["runs"][0];

  EXPECT_EQ(run["deadlocked"], true);
  EXPECT_TRUE(run.at("makespan_s").is_null());
  EXPECT_EQ(run["finished"].dump(), "1");
}

TEST(Csv, TextStaysText) {
  EXPECT_EQ(CsvField("static:0.25"), "static:0.25");
  EXPECT_EQ(CsvField("a,\"b\"\n"), "\"a,\"\"b\"\"\n\"");
  EXPECT_EQ(CsvField("=1+1"), "'=1+1");
  EXPECT_EQ(CsvField("\t@sum"), "\"'\t@sum\"");
  EXPECT_EQ(CsvField(""), "");
}

TEST(Html, TextStaysTextWhereverItComesFrom) {
  const std::string text = "<marquee a=\"{}\">&";
  Outcome outcome = Deadlocked();
  outcome.jobs[1].name = outcome.jobs[1].why = outcome.jams[0].text = text;
  Comparison comparison = Of({Ran(text, {outcome}), Ran(text, {Lasting(20)})});
  comparison.workload = comparison.capacity = text;
  comparison.variants[0].settings = {{text, text}};

  EXPECT_THAT(html::Page(comparison), AllOf(Not(HasSubstr("<marquee")),
                                            HasSubstr("&#60;marquee a=&#34;{}&#34;&#62;&#38;")));
}

TEST(Html, MarksADeadlockWithTheResourceManagersText) {
  EXPECT_THAT(
      html::Page(Of({Ran("none", {Deadlocked()}), Ran("safe", {Lasting(20)})})),
      AllOf(HasSubstr(R"(class="onset" x1="25.00%")"), HasSubstr("<q>AMs hold all memory")));
}

TEST(Html, DrawsARunInWhichNothingHappened) {
  const std::string page =
      html::Page(Of({Ran("a", {{.jobs = {Lost(End::kRefused, "no queue")}}})}));

  EXPECT_THAT(page, AllOf(HasSubstr("NO JOB FINISHED"), HasSubstr("no queue")));
  EXPECT_THAT(page, Not(testing::ContainsRegex("nan|inf")));
}

TEST(Html, StaysSmallWithManyJobsAndStandstills) {
  Outcome outcome = Lasting(25'000);
  for (int i = 0; i < 25'000; ++i) {
    outcome.jobs.push_back(Finished(0, i));
    outcome.jams.push_back({.at = seconds(i), .text = "stuck", .broken = true});
  }

  EXPECT_LT(html::Page(Of({Ran("a", {outcome})})).size(), 50'000);
}

}  // namespace
}  // namespace heddle::simulator
