// Turns syntax trees into indented lines of at most 120 columns, where they can be broken so.
#pragma once

#include "translator/cm/printing/syntax.h"

namespace cl2cm::cm {

class Writer {
 public:
  // Whole lines, as they are.
  void verbatim(std::string_view lines);
  // Any text. The `//` lines can neither continue onto code nor be taken for a contract.
  void comment(std::string_view text);
  void array(const std::string& declaration, const Expressions& elements);
  void prototype(const Definition& function);
  void define(const Definition& function);

  const std::string& text() const { return text_; }
  // The source of each line, where it has one.
  const std::vector<ir::Location>& origins() const { return origins_; }

 private:
  struct Piece;
  Piece pieceOf(const Expression& expression) const;
  Piece operandOf(const Expression& parent, size_t position) const;
  Piece listOf(std::string open, std::span<const Expression> items, std::string_view close) const;
  Piece headOf(const Statement& statement) const;
  void head(const Definition& function, std::string_view end);
  void write(const Statement& statement, std::string_view lead = "");
  void block(const Statements& statements);
  void line(const Piece& piece);
  void lay(const Piece& piece, size_t tail);
  void breakLine(size_t margin);
  size_t column() const { return text_.size() - lineStart_; }

  std::string text_;
  std::vector<ir::Location> origins_;
  ir::Location location_;
  size_t lineStart_ = 0;
  size_t indent_ = 0;
  bool inTemplate_ = false;
};

}  // namespace cl2cm::cm
