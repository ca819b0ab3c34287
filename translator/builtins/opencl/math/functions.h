// Everything that exists in both precisions, each part after those that it uses. The including source defines `real`,
// the integers `word` and `uword` of its size, and the coefficients.
//
// Code is inlined and vectorised across work-items, so main paths have no branches or tables. An `if` marks a rare
// case, which a gang skips when none of its lanes needs it.
#include "representation.h"

#include "common.h"
#include "exponential.h"
#include "logarithm.h"

#include "geometric.h"
#include "hyperbolic.h"
#include "inverse_trigonometric.h"
#include "power.h"
#include "remainder.h"
#include "trigonometric.h"

#include "special.h"
