#include "translator/cm/roll_statements.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace cl2cm::cm {
namespace {

// Shorter runs, such as the nine taps of a stencil, read better as they are.
constexpr size_t kFewestIterations = 4;
constexpr size_t kFewestStatements = 12;
constexpr size_t kLongestPeriod = 32;
// These two keep what a counter computes within an int.
constexpr size_t kMaxDigits = 8;
constexpr int64_t kMaxFirstCount = 16;

struct Token {
  std::string_view text;
  std::optional<int64_t> number;  // of a plain int that is no template argument
};

struct Line {
  std::string_view text;
  bool isPlain = false;       // neither control flow nor a comment
  std::string_view type;      // of a declaration, whose first token is then the name
  std::vector<Token> tokens;  // spaces included, without the indentation and the type
  size_t lastUse = 0;         // the line that last names what this one declares
};

bool isWordPart(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

// Comparisons and shifts are printed between spaces, and the brackets of templates are not.
std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  int templates = 0;
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    const bool isNumeric = std::isdigit(static_cast<unsigned char>(text[at])) != 0;
    const auto continues = [&](size_t i) {
      return isWordPart(text[i]) ||
             (isNumeric && (text[i] == '.' || (text[i - 1] == 'e' && (text[i] == '-' || text[i] == '+'))));
    };
    for (end = at + 1; isWordPart(text[at]) && end < text.size() && continues(end);) ++end;
    Token& token = tokens.emplace_back(text.substr(at, end - at));
    if (text[at] == '<' && at > 0 && isWordPart(text[at - 1])) ++templates;
    if (text[at] == '>' && templates > 0) --templates;
    const bool isInt = token.text.size() <= kMaxDigits && token.text.find_first_not_of("0123456789") == text.npos;
    if (isInt && templates == 0) token.number = std::stoll(std::string(token.text));
  }
  return tokens;
}

Line parse(std::string_view text) {
  Line line{.text = text};
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  if (text.starts_with("//")) return line;
  const std::string_view first = text.substr(0, std::ranges::find_if_not(text, isWordPart) - text.begin());
  line.isPlain = text.ends_with(';') && first != "if" && first != "for" && first != "break" && first != "return";
  // Only a declaration has two words before its first `=`, `(` or `;` that lies outside angle brackets.
  const std::string_view head = text.substr(0, text.find_first_of("=(;[."));
  const size_t nameEnd = head.find_last_not_of(' ') + 1;
  const size_t space = head.substr(0, nameEnd).rfind(' ');
  if (line.isPlain && space != head.npos &&
      std::ranges::all_of(head.substr(space + 1, nameEnd - space - 1), isWordPart)) {
    line.type = text.substr(0, space);
    text.remove_prefix(space + 1);
  }
  line.tokens = tokenize(text);
  return line;
}

class Roller {
 public:
  Roller(std::string_view body, const std::function<std::string(unsigned)>& counterAt, unsigned depth)
      : counterAt_(counterAt), depth_(depth) {
    std::map<std::string_view, size_t> declaredAt;
    for (size_t end = 0; (end = body.find('\n')) != body.npos; body.remove_prefix(end + 1)) {
      lines_.push_back(parse(body.substr(0, end)));
    }
    raiseFilledBlocks();
    for (size_t here = 0; here < lines_.size(); ++here) {
      const Line& line = lines_[here];
      if (!line.type.empty()) declaredAt[line.tokens[0].text] = here;
      for (const Token& token : line.tokens) {
        if (const auto found = declaredAt.find(token.text); found != declaredAt.end())
          lines_[found->second].lastUse = here;
      }
    }
  }

  std::string roll(size_t first, size_t end) const {
    std::string text;
    while (first < end) {
      Run run = longestRun(first, end);
      if (run.count == 0) {
        text.append(lines_[first++].text).append("\n");
        continue;
      }
      // What breaks a pattern is mostly its start, as in a sum without a first addition. So align with the end.
      while (iterations(run.first + 1, run.period, end) == run.count) ++run.first;
      text += roll(first, run.first) + loopOf(run);
      first = run.first + run.period * run.count;
    }
    return text;
  }

  std::string roll() const { return roll(0, lines_.size()); }

 private:
  struct Run {
    size_t first = 0;
    size_t period = 0;
    size_t count = 0;
  };

  // The declaration of a block that many statements fill would stand in the middle of their first iteration.
  void raiseFilledBlocks() {
    for (auto line = lines_.begin(); line != lines_.end(); ++line) {
      if (line->type.empty() || line->tokens.size() != 2) continue;
      const auto fills = [&](const Line& other) { return other.tokens[0].text == line->tokens[0].text; };
      if (std::cmp_less_equal(
              std::count_if(line, std::find_if_not(line, lines_.end(), std::mem_fn(&Line::isPlain)), fills),
              kFewestIterations + 1))
        continue;
      auto first = line;
      while (first != lines_.begin() && first[-1].isPlain) --first;
      std::rotate(first, line, line + 1);
    }
  }

  Run longestRun(size_t first, size_t end) const {
    Run best;
    for (size_t period = 1; period <= kLongestPeriod && first + period * kFewestIterations <= end; ++period) {
      if (!lines_[first + period - 1].isPlain) break;
      const size_t count = iterations(first, period, end);
      const bool isLong = count >= kFewestIterations && (depth_ > 0 || count * period >= kFewestStatements);
      if (isLong && count * period > best.count * best.period) best = {first, period, count};
    }
    return best;
  }

  size_t iterations(size_t first, size_t period, size_t end) const {
    size_t count = 1;
    while (first + (count + 1) * period <= end && repeats(first, period, count)) ++count;
    return count;
  }

  // Whether iteration `k` does what the first does, with each number `k` steps further and its own temporaries.
  bool repeats(size_t first, size_t period, size_t k) const {
    std::map<std::string_view, std::string_view> renamed;
    for (size_t i = first; i < first + period; ++i) {
      const Line& model = lines_[i];
      const Line& line = lines_[i + k * period];
      if (!model.isPlain || !line.isPlain || model.tokens.size() != line.tokens.size()) return false;
      if (!line.type.empty()) {
        if (model.type != line.type || model.lastUse >= first + period || line.lastUse >= first + (k + 1) * period)
          return false;
        renamed[model.tokens[0].text] = line.tokens[0].text;
      } else if (!model.type.empty() && model.lastUse < first + period) {
        return false;
      }
      for (size_t t = 0; t < model.tokens.size(); ++t) {
        const Token& original = model.tokens[t];
        if (original.number && line.tokens[t].number) {
          const std::optional<int64_t> second = lines_[i + period].tokens[t].number;
          if (!second ||
              *line.tokens[t].number != *original.number + static_cast<int64_t>(k) * (*second - *original.number))
            return false;
          continue;
        }
        const auto own = renamed.find(original.text);
        if (line.tokens[t].text != (own != renamed.end() ? own->second : original.text)) return false;
      }
    }
    return true;
  }

  int64_t stepOf(const Run& run, size_t i, size_t t) const {
    return lines_[i + run.period].tokens[t].number.value_or(0) - lines_[i].tokens[t].number.value_or(0);
  }

  // The counter runs through the first number that steps by one, unless that would make another start below zero.
  int64_t firstCount(const Run& run) const {
    std::optional<int64_t> first;
    int64_t limit = kMaxFirstCount;
    for (size_t i = run.first; i < run.first + run.period; ++i) {
      for (size_t t = 0; t < lines_[i].tokens.size(); ++t) {
        const int64_t step = stepOf(run, i, t);
        if (step == 1 && !first) first = lines_[i].tokens[t].number;
        if (step > 0) limit = std::min(limit, lines_[i].tokens[t].number.value_or(0) / step);
      }
    }
    return std::min(first.value_or(0), limit);
  }

  std::string stepping(const Line& line, size_t t, int64_t step, int64_t firstCount) const {
    const int64_t start = line.tokens[t].number.value_or(0) - step * firstCount;
    const std::string counter = counterAt_(depth_);
    if (start == 0 && step == 1) return counter;
    const std::string term = std::abs(step) == 1 ? counter : fmt::format("{} * {}", counter, std::abs(step));
    const std::string sum = step < 0     ? fmt::format("{} - {}", start, term)
                            : start == 0 ? term
                                         : fmt::format("{} + {}", term, start);
    const auto isAmong = [](std::string_view token, std::string_view symbols) {
      return token.size() == 1 && symbols.find(token) != symbols.npos;
    };
    const size_t before = t > 1 && line.tokens[t - 1].text == " " ? t - 2 : t - 1;
    const bool standsAlone = isAmong(line.tokens[before].text, "([,") && isAmong(line.tokens[t + 1].text, ")],");
    return standsAlone ? sum : "(" + sum + ")";
  }

  std::string loopOf(const Run& run) const {
    const std::string_view sample = lines_[run.first].text;
    const std::string indent(sample.find_first_not_of(' '), ' ');
    const int64_t first = firstCount(run);
    std::string declarations;
    std::string body;
    for (size_t i = run.first; i < run.first + run.period; ++i) {
      const Line& line = lines_[i];
      const bool outlives = !line.type.empty() && line.lastUse >= run.first + run.period;
      if (outlives) declarations += fmt::format("{}{} {};\n", indent, line.type, line.tokens[0].text);
      body += fmt::format("{}  {}", indent, line.type.empty() || outlives ? "" : std::string(line.type) + " ");
      for (size_t t = 0; t < line.tokens.size(); ++t) {
        const int64_t step = stepOf(run, i, t);
        body += step == 0 ? std::string(line.tokens[t].text) : stepping(line, t, step, first);
      }
      body += "\n";
    }
    const std::string counter = counterAt_(depth_);
    return fmt::format("{0}#pragma unroll\n{1}for (int {2} = {3}; {2} < {4}; ++{2}) {{\n{5}{1}}}\n", declarations,
                       indent, counter, first, first + static_cast<int64_t>(run.count),
                       Roller(body, counterAt_, depth_ + 1).roll());
  }

  const std::function<std::string(unsigned)>& counterAt_;
  unsigned depth_;
  std::vector<Line> lines_;
};

}  // namespace

std::string rollStatements(const std::string& body, const std::function<std::string(unsigned)>& counterAt) {
  return Roller(body, counterAt, 0).roll();
}

}  // namespace cl2cm::cm
