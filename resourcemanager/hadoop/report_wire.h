// From the core's reports to Hadoop's messages. Hadoop's clients use most fields without a check
// for null, so each is set even where it has nothing to say.

#pragma once

#include "cluster/reports.h"
#include "common/resource_types.h"
#include "proto/hadoop/reports.pb.h"

namespace heddle::resourcemanager {

hadoop::ApplicationReport ToWire(const cluster::ApplicationReport& report,
                                 const ResourceTypes& types);
hadoop::ApplicationAttemptReport ToWire(const cluster::AttemptReport& report);
hadoop::ContainerReport ToWire(const cluster::ContainerInfo& container, const ResourceTypes& types);
hadoop::NodeReport ToWire(const cluster::NodeReport& report, const ResourceTypes& types);

// With `depth` levels of the queues beneath it.
hadoop::QueueInfo ToWire(const cluster::QueueReport& report, std::string_view scheduler, int depth);

google::protobuf::RepeatedPtrField<hadoop::ResourceTypeInfo> ToWire(const ResourceTypes& types);

}  // namespace heddle::resourcemanager
