// The keys that carry a resource type's name, for the reference page and the audit. ResourceTypes
// reads them.

#pragma once

#include "common/key.h"

namespace heddle::keys {

inline const TextKey kTypeUnit{
    "yarn.resource-types.<type>.units", "",
    "The unit in which the type is counted, such as `k`, `G` or `Mi`. An amount may name another."};
inline const TextKey kTypeMinimum{"yarn.resource-types.<type>.minimum-allocation", "",
                                  "Containers that ask for less of the type are raised to this."};
inline const TextKey kTypeMaximum{"yarn.resource-types.<type>.maximum-allocation", "",
                                  "Containers that ask for more of the type are refused."};
inline const TextKey kTypeIncrement{
    "yarn.resource-types.<type>.increment-allocation", "",
    "Amounts round up to a multiple of this. `yarn.scheduler.increment-allocation-mb` and "
    "`-vcores` are the old names for `memory-mb` and `vcores`."};
inline const TextKey kNodeAmount{"yarn.nodemanager.resource-type.<type>", "",
                                 "How much of the type the node has for containers."};

}  // namespace heddle::keys
