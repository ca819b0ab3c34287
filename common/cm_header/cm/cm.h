// C for Metal for Clang, without Intel's front end. It offers a part of CM and nothing beyond it, and refuses what
// Intel's headers, the specification or the hardware refuse. All of it rests on a few primitives, which become GenX
// intrinsics for a GPU and calls into the software CmDevice otherwise. No standard header is included, which keeps
// compilation quick.
#pragma once

#include "cm_lsc.h"
#include "cm_math.h"
#include "cm_memory.h"
#include "cm_operators.h"
#include "cm_sampler.h"
#include "cm_svm.h"
#include "cm_threads.h"
#include "cm_values.h"
