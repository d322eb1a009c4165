// heddle node list|cordon|drain|uncordon, and heddle credential

#pragma once

#include "cli/app.h"

namespace heddle::cli {

Status ListNodes(const Client& client, const AppOptions& options);
Status CordonNodes(const Client& client, const AppOptions& options);
// Unless it is to detach, it shows the progress until they have drained.
Status DrainNodes(const Client& client, const AppOptions& options);
Status UncordonNodes(const Client& client, const AppOptions& options);

Status MakeCredential(const Config& config);

}  // namespace heddle::cli
