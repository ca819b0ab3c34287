// The shared passes that do to a filter what its author would do for speed.
#pragma once

#include "translator/passes/passes.h"

namespace cl2cm::passes {

// Computes weighted sums and extremes of small integers as integers, where the source takes them through floats and
// back. The bits stay the same, but for ties if the build options allow inexact arithmetic.
void keepPixelsWhole(const PassContext& context, ir::Function& function);

// Where both arms of a branch end by storing to one address, stores their choice after it. That store needs no mask of
// its own, so a kernel in one version can write blocks.
void mergeStores(const PassContext& context, ir::Function& function);

// Where a sum, an extreme or a median of integers covers a grid of neighbours, combines each row once for all the
// work-items that read it.
void shareRows(const PassContext& context, ir::Function& function);

// As rerollChannels, for the fields that lowered CM writes as the rows of one matrix. A float4 is then one value again.
void rerollFields(const PassContext& context, ir::Function& function);

}  // namespace cl2cm::passes
