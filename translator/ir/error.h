#pragma once

#include <stdexcept>
#include <string>

#include "translator/ir/ir.h"

namespace cl2cm::ir {

// The kernel asks for something that cannot be translated. A fault of the translator is a std::logic_error.
class CompileError : public std::runtime_error {
 public:
  CompileError(Location where, const std::string& message) : std::runtime_error(message), location(where) {}

  // "file:line:column: error: message"
  std::string describe(const Module& module) const {
    std::string place;
    if (location.line != 0 && location.file < module.files.size()) {
      place = module.files[location.file] + ":" + std::to_string(location.line) + ":" +
              std::to_string(location.column) + ": ";
    }
    return place + "error: " + what();
  }

  Location location;
};

}  // namespace cl2cm::ir
