#include "simulator/simulation.h"
