#pragma once

#include <map>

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
};

}  // namespace cl2cm::cm
