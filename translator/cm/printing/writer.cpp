#include "translator/cm/printing/writer.h"

#include <algorithm>

namespace cl2cm::cm {
namespace {

using Kind = Expression::Kind;

constexpr size_t kColumns = 120;
constexpr size_t kHangingIndent = 4;
// An operand of this length stays on the last line of the one before it.
constexpr size_t kShortItem = 24;

enum Precedence : uint8_t { kLowest, kOr, kAnd, kBitwise, kComparison, kShift, kSum, kProduct, kUnary, kPrimary };

Precedence precedenceOf(const Expression& expression) {
  if (expression.kind == Kind::Assignment || expression.kind == Kind::Conditional) return kLowest;
  if (expression.kind == Kind::Prefix || (expression.kind == Kind::Cast && expression.isScalar)) return kUnary;
  if (expression.kind != Kind::Binary) return kPrimary;
  constexpr std::pair<std::string_view, Precedence> kOperators[] = {
      {"*", kProduct}, {"/", kProduct}, {"%", kProduct}, {"+", kSum},     {"-", kSum},  {"<<", kShift},
      {">>", kShift},  {"&", kBitwise}, {"|", kBitwise}, {"^", kBitwise}, {"&&", kAnd}, {"||", kOr}};
  for (const auto& [symbol, precedence] : kOperators) {
    if (symbol == expression.spelling) return precedence;
  }
  return kComparison;
}

// Whether an operand of a binary operator continues its chain, as the first sum does in a + b - c.
bool chains(const Expression& parent, size_t position) {
  const Expression& operand = parent.operands[position];
  const Precedence own = precedenceOf(parent);
  if (precedenceOf(operand) != own || own == kComparison) return false;
  if (position == 0) return own >= kSum || operand.spelling == parent.spelling;
  return own <= kBitwise && operand.spelling == parent.spelling && operand.type == parent.operands[0].type;
}

// What an operand must bind like. Readers know the order of arithmetic, but seldom that of the other operators.
int leastPrecedenceIn(const Expression& parent) {
  if (parent.kind == Kind::Conditional) return kOr;
  if (parent.kind == Kind::Cast) return kUnary;
  if (parent.kind != Kind::Binary) return kPrimary;
  switch (const Precedence own = precedenceOf(parent)) {
    case kBitwise:
    case kShift: return kUnary;
    case kComparison: return kSum;
    case kOr:
    case kAnd: return kComparison;
    default: return own + 1;
  }
}

}  // namespace

// Items between an opening and a closing text. A space or a line break stands between two items.
struct Writer::Piece {
  std::string open;
  std::vector<Piece> items;
  std::string close;
  bool mayHang = false;  // a line may also break before the first item

  std::string flat() const {
    std::string text = open;
    for (const Piece& item : items) text += (&item == items.data() ? "" : " ") + item.flat();
    return text + close;
  }

  Piece between(std::string_view before, std::string_view after) && {
    open.insert(0, before);
    close += after;
    return std::move(*this);
  }
};

Writer::Piece Writer::operandOf(const Expression& parent, size_t position) const {
  const Expression& operand = parent.operands[position];
  Piece piece = pieceOf(operand);
  if (precedenceOf(operand) >= leastPrecedenceIn(parent)) return piece;
  return std::move(piece).between("(", ")");
}

Writer::Piece Writer::listOf(std::string open, std::span<const Expression> items, std::string_view close) const {
  Piece list{std::move(open), {}, std::string(close), true};
  for (const Expression& item : items)
    list.items.push_back(pieceOf(item).between("", &item == &items.back() ? "" : ","));
  return list;
}

Writer::Piece Writer::pieceOf(const Expression& expression) const {
  const std::string& spelling = expression.spelling;
  const std::span<const Expression> operands = expression.operands;
  switch (expression.kind) {
    case Kind::Word:
    case Kind::Number: break;
    case Kind::Prefix: return operandOf(expression, 0).between(spelling, "");
    case Kind::Binary: {
      Piece chain;
      for (size_t i = 0; i < 2; ++i) {
        std::vector<Piece> links =
            chains(expression, i) ? pieceOf(operands[i]).items : std::vector{operandOf(expression, i)};
        std::ranges::move(links, std::back_inserter(chain.items));
        if (i == 0) chain.items.back().close += " " + spelling;
      }
      return chain;
    }
    case Kind::Assignment: return listOf(pieceOf(operands[0]).flat() + " " + spelling + " ", operands.subspan(1), "");
    case Kind::Conditional:
      return {"",
              {operandOf(expression, 0).between("", " ?"), operandOf(expression, 1).between("", " :"),
               pieceOf(operands[2])}};
    case Kind::Cast:
      if (expression.isScalar) return operandOf(expression, 0).between("(" + spelling + ")", "");
      [[fallthrough]];
    case Kind::Call: return listOf(spelling + "(", operands, ")");
    case Kind::Member:
    case Kind::Element: {
      const bool isIndexed = expression.kind == Kind::Element && operands.size() == 2;
      const char* dot = spelling.empty() ? "" : inTemplate_ && spelling.ends_with('>') ? ".template " : ".";
      Piece list = listOf(dot + spelling + (isIndexed ? "[" : "("), operands.subspan(1), isIndexed ? "]" : ")");
      Piece object = operandOf(expression, 0);
      if (operands[0].kind == Kind::Word || list.flat().size() > object.flat().size())
        return std::move(list).between(object.flat(), "");
      return std::move(object).between("", list.flat());
    }
  }
  return {spelling};
}

void Writer::breakLine(size_t margin) {
  while (column() > 0 && text_.back() == ' ') text_.pop_back();
  text_ += '\n';
  origins_.push_back(location_);
  lineStart_ = text_.size();
  text_.append(margin, ' ');
}

// `tail` columns must stay free after the piece.
void Writer::lay(const Piece& piece, size_t tail) {
  const std::string flat = piece.flat();
  if (piece.items.empty() || column() + flat.size() + tail <= kColumns) {
    text_ += flat;
    return;
  }
  const auto tailOf = [&](const Piece& item) { return &item == &piece.items.back() ? piece.close.size() + tail : 0; };
  const auto widthOf = [&](const Piece& item) { return item.flat().size() + tailOf(item); };
  const size_t hanging = std::min(text_.find_first_not_of(' ', lineStart_), text_.size()) - lineStart_ + kHangingIndent;
  text_ += piece.open;
  size_t widest = 0;
  for (const Piece& item : piece.items) widest = std::max(widest, widthOf(item));
  const bool isCramped = column() > kColumns / 2 && column() > hanging + kHangingIndent;
  if (piece.mayHang && (isCramped || (column() + widest > kColumns && hanging + widest <= kColumns)))
    breakLine(hanging);
  const size_t margin = column();
  size_t lines = origins_.size();
  for (const Piece& item : piece.items) {
    if (&item != piece.items.data()) {
      text_ += ' ';
      const bool followsLongItem = lines != origins_.size() && (piece.mayHang || widthOf(item) > kShortItem);
      if (followsLongItem || column() + widthOf(item) > kColumns) breakLine(margin);
    }
    lines = origins_.size();
    lay(item, tailOf(item));
  }
  text_ += piece.close;
}

void Writer::line(const Piece& piece) {
  text_.append(indent_, ' ');
  lay(piece, 0);
  breakLine(0);
}

void Writer::verbatim(std::string_view lines) {
  text_ += lines;
  origins_.resize(origins_.size() + std::ranges::count(lines, '\n'));
  lineStart_ = text_.size();
}

void Writer::comment(std::string_view text) {
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    std::string words(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
    std::ranges::replace_if(words, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
    words.erase(words.find_last_not_of(' ') + 1);
    if (words.ends_with('\\') || words.ends_with("?\?/")) words += " .";
    const size_t first = std::min(words.find_first_not_of("/ "), words.size());
    if (std::string_view(words).substr(first).starts_with("cl2cm ")) words.insert(first, "> ");
    line({(words.starts_with(' ') ? "//" : "// ") + words});
  }
}

void Writer::array(const std::string& declaration, const Expressions& elements) {
  line(listOf(declaration + " = {", elements, "};"));
}

Writer::Piece Writer::headOf(const Statement& statement) const {
  const Expressions& head = statement.head;
  const std::string prefix = statement.prefix + (statement.prefix.empty() || head.empty() ? "" : " ");
  if (statement.kind == Statement::Kind::Plain || statement.kind == Statement::Kind::Jump)
    return (head.empty() ? Piece{} : pieceOf(head[0])).between(prefix, ";");
  if (head.empty()) return {"for (;;)"};
  if (head.size() == 1)
    return pieceOf(head[0]).between(statement.kind == Statement::Kind::If ? "if (" : "while (", ")");
  return {"for (", {pieceOf(head[0]).between(prefix, ";"), pieceOf(head[1]).between("", ";"), pieceOf(head[2])}, ")"};
}

void Writer::block(const Statements& statements) {
  indent_ += 2;
  for (const Statement& statement : statements) write(statement);
  indent_ -= 2;
  location_ = {};
}

// `lead` is the end of an `if` that this one continues.
void Writer::write(const Statement& statement, std::string_view lead) {
  const auto isSimple = [](const Statement& each) {
    return each.kind == Statement::Kind::Plain || each.kind == Statement::Kind::Jump;
  };
  location_ = statement.location;
  for (const std::string& text : statement.comments) comment(text);
  if (statement.kind == Statement::Kind::UnrolledLoop) verbatim("#pragma unroll\n");
  Piece head = headOf(statement).between(lead, "");
  if (isSimple(statement)) return line(head);
  const Statements& body = statement.body;
  const Statements& otherwise = statement.otherwise;
  if (lead.empty() && otherwise.empty() && body.size() == 1 && isSimple(body[0]) && body[0].comments.empty()) {
    const std::string whole = head.flat() + " " + headOf(body[0]).flat();
    if (indent_ + whole.size() <= kColumns) return line({whole});
  }
  line(std::move(head).between("", " {"));
  block(body);
  if (otherwise.size() == 1 && otherwise[0].kind == Statement::Kind::If && otherwise[0].comments.empty())
    return write(otherwise[0], "} else ");
  if (!otherwise.empty()) line({"} else {"});
  block(otherwise);
  line({"}"});
}

void Writer::head(const Definition& function, std::string_view end) {
  Expressions parameters;
  for (const std::string& parameter : function.parameters) parameters.push_back(word(parameter));
  const char* kind = function.isTemplate ? "template <int N> " : "";
  line(listOf(kind + function.specifiers + " " + function.name + "(", parameters, end));
}

void Writer::prototype(const Definition& function) { head(function, ");"); }

void Writer::define(const Definition& function) {
  inTemplate_ = function.isTemplate;
  location_ = function.location;
  for (const std::string& text : function.comments) comment(text);
  head(function, ") {");
  block(function.body);
  line({"}"});
}

}  // namespace cl2cm::cm
