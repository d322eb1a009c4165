// From the core's reports to Hadoop's messages. Hadoop's clients use most fields without a check
// for null, so each is set even where it has nothing to say.

#pragma once

#include "cluster/reports/reports.h"
#include "common/resource_types.h"
#include "proto/hadoop/reports.pb.h"
#include "resourcemanager/links.h"

namespace heddle::resourcemanager {

hadoop::ApplicationReport ToWire(const cluster::ApplicationReport& report,
                                 const ResourceTypes& types, const Links& links);
hadoop::ApplicationAttemptReport ToWire(const cluster::AttemptReport& report, const Links& links);
// As YARN has it.
std::string NameOf(cluster::AttemptState state);
hadoop::ContainerReport ToWire(const cluster::ContainerInfo& container, const ResourceTypes& types);
hadoop::NodeState ToWire(cluster::NodeState state);
hadoop::YarnClusterMetrics ToWire(std::map<cluster::NodeState, int> counts);
hadoop::NodeReport ToWire(const cluster::NodeReport& report, const ResourceTypes& types);

// In the form of ISO 8601 that Hadoop's clients read and write.
std::string FormatTime(Time time);
Result<Time> ParseTime(const std::string& text);

// With `depth` levels of the queues beneath it.
hadoop::QueueInfo ToWire(const cluster::QueueReport& report, std::string_view scheduler, int depth);

// The Fair Scheduler knows a queue by its path, and the others by its last name.
const std::string& NameOf(const cluster::QueueReport& report, std::string_view scheduler);

google::protobuf::RepeatedPtrField<hadoop::ResourceTypeInfo> ToWire(const ResourceTypes& types);

}  // namespace heddle::resourcemanager
