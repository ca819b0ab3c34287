#pragma once

#include <fmt/format.h>

#include <map>
#include <ranges>

#include "translator/cm/expression.h"
#include "translator/cm/helpers.h"
#include "translator/cm/names.h"

namespace cl2cm::cm {

// What the kernels of one CM file share.
struct SourceFile {
  Names names;
  Helpers helpers;
  std::string arrays;                             // the definitions of constant arrays
  std::map<std::string, std::string> arrayNames;  // by type and contents
  // Every vector that counts from 0 starts from one array, as an initialiser may be longer than its variable.
  std::string laneArrayName;
  size_t laneCount = 0;
  bool flushesDenormals = false;

  std::string laneArray() const {
    if (laneCount == 0) return "";
    return fmt::format("const int {}[{}] = {{{}}};\n", laneArrayName, laneCount,
                       fmt::join(std::views::iota(size_t{0}, laneCount), ", "));
  }
};

}  // namespace cl2cm::cm
