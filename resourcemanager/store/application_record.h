#pragma once

#include "cluster/stored.h"
#include "common/resource_types.h"
#include "proto/heddle/store.pb.h"

namespace heddle::resourcemanager {

store::Amounts Encode(const Resources& amounts, const ResourceTypes& types);
// Leaves out the types that are not in `types`.
Resources Decode(const store::Amounts& amounts, const ResourceTypes& types);

store::Application Encode(const cluster::StoredApplication& application,
                          const ResourceTypes& types);
// Fails if it lacks what every application has.
Result<cluster::StoredApplication> Decode(const ApplicationId& id, const store::Application& wire,
                                          const ResourceTypes& types);

// Refuses a submission that would leave too little of a record for what comes later.
Status CheckSize(const cluster::Submission& submission, const ResourceTypes& types,
                 size_t max_record_bytes);

// If it is too large, cuts what is only reported, starting with what matters least.
store::Application Abridge(store::Application wire, size_t max_record_bytes);

}  // namespace heddle::resourcemanager
