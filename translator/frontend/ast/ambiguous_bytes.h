// In GBK, Big5 and Shift JIS a character's second byte can be a backslash, and in Latin-1 that byte is one.
#pragma once

#include <clang/Lex/Preprocessor.h>

namespace cl2cm::frontend {

// Reports an error wherever a file that is not UTF-8 would give different programs under those two readings.
void checkAmbiguousBytes(const clang::Preprocessor& preprocessor, clang::FileID file);

}  // namespace cl2cm::frontend
