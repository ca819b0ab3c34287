// What a program may ask of the front end. docs/language.md lists these.
#pragma once

#include <cstddef>

namespace cl2cm::frontend {

inline constexpr size_t kMaxSourceBytes = size_t{64} << 20;   // of each file
inline constexpr size_t kMaxTokens = 4'000'000;               // after macro expansion
inline constexpr size_t kMaxPreprocessorTokens = 16'000'000;  // each time that a macro passes them on counts
inline constexpr size_t kMaxExpressionTokens = 100'000;       // between commas or semicolons
inline constexpr size_t kMaxInstructions = 4'000'000;
inline constexpr unsigned kMaxStatementDepth = 1000;  // each `else if` counts as one level
inline constexpr unsigned kMaxRepeatDepth = 250;      // backward jumps of one block whose spans overlap
inline constexpr unsigned kMaxExpressionDepth = 20'000;

}  // namespace cl2cm::frontend
