#pragma once

#include <string_view>
#include <vector>

#include "translator/ir/ir.h"

namespace cl2cm::frontend {

struct TextRange {
  size_t begin;
  size_t end;
};

// Gives each comment of a file the line that it describes: its own if code precedes it there, and otherwise the next
// line of code. The ranges are in order.
void attachComments(std::string_view text, uint32_t file, const std::vector<TextRange>& ranges,
                    std::vector<ir::Comment>& comments);

}  // namespace cl2cm::frontend
