#include "translator/frontend/ast/ambiguous_bytes.h"

#include <clang/Lex/Lexer.h>
#include <llvm/Support/JSON.h>

namespace cl2cm::frontend {
namespace {

// The next backslash from `from` on that follows a byte above ASCII.
size_t findSuspect(llvm::StringRef text, size_t from = 0) {
  size_t at = text.find('\\', from + 1);
  while (at != llvm::StringRef::npos && llvm::isASCII(text[at - 1])) at = text.find('\\', at + 1);
  return at;
}

// Whether the backslash at `at` changes what the token means.
bool matters(const clang::Token& token, llvm::StringRef text, size_t at) {
  const llvm::StringRef rest = text.substr(at + 1);
  if (token.is(clang::tok::comment)) {
    if (!text.starts_with("//") || !rest.ltrim(" \t").starts_with('\n')) return false;
    const llvm::StringRef joined = rest.ltrim();
    return !joined.empty() && !joined.starts_with("//");
  }
  // In a string, a letter or a digit after it is as likely an escape in one reading as in the other.
  const bool isOpenString = token.is(clang::tok::unknown) && text.starts_with('"');
  return isOpenString || (token.is(clang::tok::string_literal) && !llvm::isASCII(rest[0]));
}

}  // namespace

void checkAmbiguousBytes(const clang::Preprocessor& preprocessor, clang::FileID file) {
  const clang::SourceManager& sources = preprocessor.getSourceManager();
  const llvm::MemoryBufferRef buffer = sources.getBufferOrFake(file);
  if (findSuspect(buffer.getBuffer()) == llvm::StringRef::npos || llvm::json::isUTF8(buffer.getBuffer())) return;

  clang::DiagnosticsEngine& diagnostics = preprocessor.getDiagnostics();
  const unsigned id = diagnostics.getCustomDiagID(
      clang::DiagnosticsEngine::Error,
      "the file's encoding is not UTF-8, and this byte is either a backslash that %select{starts an escape|joins the "
      "next line to the comment}0 or half of a GBK, Big5 or Shift JIS character; save the file as UTF-8");
  // The raw lexer also sees the lines that #if leaves out, where a joined line can be the #else.
  clang::Lexer lexer(file, buffer, sources, preprocessor.getLangOpts());
  lexer.SetCommentRetentionState(true);
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    const llvm::StringRef text =
        buffer.getBuffer().substr(sources.getFileOffset(token.getLocation()), token.getLength());
    for (size_t at = findSuspect(text); at != llvm::StringRef::npos; at = findSuspect(text, at)) {
      if (!matters(token, text, at)) continue;
      diagnostics.Report(token.getLocation().getLocWithOffset(static_cast<int>(at)), id)
          << token.is(clang::tok::comment);
      break;
    }
  }
}

}  // namespace cl2cm::frontend
