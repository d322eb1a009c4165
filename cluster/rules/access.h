// Who may do what, once the daemon has established who is calling.

#pragma once

#include "cluster/state.h"

namespace heddle::cluster {

enum class Right { kView, kModify };

// By the lists of `queue` or of any queue above it, whether or not they are in force.
bool MaySubmit(const scheduler::Queue& queue, const User& user);
bool MayAdminister(const scheduler::Queue& queue, const User& user);

// Whether applications' lists apply to `user`. To a guest they always do.
bool IsBound(const State& state, const User& user);

Status CheckAdministrator(const AccessSettings& access, const User& user);
// Passes the cluster's administrators, and while ACLs are on, the queue's.
Status CheckQueueAdministrator(const State& state, std::string_view path, const User& user);
Status CheckSubmitter(const State& state, const scheduler::Queue& leaf, const User& user);

// How an administrator's order is shown: "by order of ann, new disks".
std::string ByOrderOf(const User& user, const std::string& reason);

// The owner has both rights, and so have the administrators of the cluster and of the queue.
Status CheckRight(const State& state, const Application& application, const User& user,
                  Right right);

}  // namespace heddle::cluster
