#pragma once

#include "simulator/input/draft.h"
#include "simulator/input/source.h"

namespace heddle::simulator {

// By its name, or by the headers of its blocks.
bool IsWorkloadFile(const Source& source);

// Adds what the file describes, and the traces that it names. Gives the draft the file's `name`,
// unless it has one. docs/workloads.md defines the file.
Status ReadWorkloadFile(const Source& source, const Context& context, Draft& draft);

}  // namespace heddle::simulator
