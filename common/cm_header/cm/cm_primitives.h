#pragma once

#ifdef __SPIR__
#include "cm_primitives_genx.h"
#else
#include "cm_primitives_host.h"
#endif
