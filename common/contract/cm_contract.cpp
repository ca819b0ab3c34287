#include "common/contract/cm_contract.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>

namespace cl2cm {
namespace {

constexpr std::string_view kOpening = "cl2cm contract ";
constexpr std::string_view kClosing = "end of contract";
constexpr std::string_view kTableOpening = "cl2cm table ";
constexpr std::string_view kHexDigits = "0123456789abcdef";
constexpr size_t kTableBytesPerLine = 48;
constexpr uint32_t kMaxArguments = 4096;

// How each kind of parameter is spelled, and which fields of CmParam it uses.
struct KindSyntax {
  std::string_view word;
  bool hasArg;
  std::string_view indexKey;
  bool hasSize;
};
constexpr KindSyntax kKinds[] = {
    {"buffer", true, "", false},           {"view", true, "", false},
    {"picture", true, "", true},           {"table", false, "", false},
    {"scratch", false, "", true},          {"locks", false, "", true},
    {"printf", false, "", false},          {"sampler", false, "addressing", false},
    {"value", true, "at", true},           {"buffer-offset", true, "", true},
    {"buffer-address", true, "", true},    {"view-rows", false, "view", true},
    {"image", true, "field", true},        {"global-size", false, "dim", true},
    {"global-offset", false, "dim", true}, {"unit-base", false, "dim", true},
    {"work-dim", false, "", true},         {"local-size", false, "dim", true},
    {"address", true, "", true},
};
constexpr std::string_view kImageFields[] = {"width", "height", "depth", "row-pitch", "slice-pitch"};

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (size_t end; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    pieces.push_back(text.substr(0, end));
  }
  pieces.push_back(text);
  return pieces;
}

std::string formatTriple(const std::array<uint32_t, 3>& values) {
  return std::to_string(values[0]) + "," + std::to_string(values[1]) + "," + std::to_string(values[2]);
}

std::string formatPitch(const std::vector<CmPitchTerm>& terms) {
  std::string text;
  for (const CmPitchTerm& term : terms) {
    text += (text.empty() ? "" : "+") + std::to_string(term.scale);
    for (const CmScalarRef& scalar : term.scalars) {
      text += "*arg" + std::to_string(scalar.arg);
      if (scalar.offset != 0 || scalar.size != 4) {
        text += ":" + std::to_string(scalar.offset) + ":" + std::to_string(scalar.size);
      }
    }
    if (term.globalSize) text += "*global" + std::to_string(*term.globalSize);
  }
  return text;
}

std::string formatParam(const CmContract& contract, const CmParam& param) {
  const KindSyntax& syntax = kKinds[static_cast<size_t>(param.kind)];
  std::string text(syntax.word);
  if (syntax.hasArg) text += " arg=" + std::to_string(param.arg);
  if (param.kind == CmParamKind::ViewRows) {
    text += " view=" + contract.params.at(param.index).name;
  } else if (param.kind == CmParamKind::ImageField) {
    text += " field=" + std::string(kImageFields[param.index]);
  } else if (!syntax.indexKey.empty() && (param.index != 0 || param.kind != CmParamKind::Value)) {
    text += " " + std::string(syntax.indexKey) + "=" + std::to_string(param.index);
  }
  if (syntax.hasSize && param.size != 4) text += " bytes=" + std::to_string(param.size);
  if (!param.pitch.empty()) text += " pitch=" + formatPitch(param.pitch);
  return text;
}

std::string formatAssumptions(const ArgSpecialization& arg, size_t index) {
  std::string text;
  auto add = [&](const char* key, int64_t value) { text += std::string(" ") + key + "=" + std::to_string(value); };
  if (arg.channelOrder != 0) add("order", arg.channelOrder);
  if (arg.channelType != 0) add("type", arg.channelType);
  if (arg.sampler != 0) add("sampler", arg.sampler);
  if (arg.localBytes != 0) add("local-bytes", arg.localBytes);
  if (arg.aliasClass != index) add("overlaps", arg.aliasClass);
  if (arg.value) add("value", *arg.value);
  return text;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : lines_(split(text, '\n')) {}

  std::vector<CmContract> parse() {
    for (; line_ < lines_.size(); ++line_) {
      const std::string_view text = comment();
      if (text.starts_with(kOpening)) parseContract(text.substr(kOpening.size()));
      if (text.starts_with(kTableOpening)) parseTable(text.substr(kTableOpening.size()));
    }
    for (const CmContract& contract : contracts_) {
      for (const CmParam& param : contract.params) {
        if (param.kind == CmParamKind::Table && param.bytes.empty()) {
          throw CmContractError("the bytes of table " + param.name + " are missing from the end of the file");
        }
      }
    }
    return std::move(contracts_);
  }

 private:
  [[noreturn]] void fail(const std::string& message) const {
    throw CmContractError("line " + std::to_string(std::min(line_ + 1, lines_.size())) + ": " + message);
  }

  // The text of the current line if it is a comment, and nothing otherwise.
  std::string_view comment() const {
    std::string_view text = line_ < lines_.size() ? lines_[line_] : "";
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    if (!text.starts_with("//")) return {};
    const size_t first = text.find_first_not_of("/ \t\r");
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(" \t\r") + 1 - first);
  }

  template <typename T>
  T number(std::string_view text) const {
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size())
      fail("'" + std::string(text) + "' is no valid number");
    return value;
  }

  std::string identifier(std::string_view text) const {
    auto valid = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; };
    if (text.empty() || !std::ranges::all_of(text, valid)) fail("'" + std::string(text) + "' is no valid name");
    return std::string(text);
  }

  // Splits the current line into words_ and key=value fields_.
  void readLine() {
    words_.clear();
    fields_.clear();
    for (std::string_view piece : split(comment(), ' ')) {
      const size_t equals = piece.find('=');
      if (equals != std::string_view::npos) {
        fields_[piece.substr(0, equals)] = piece.substr(equals + 1);
      } else if (!piece.empty()) {
        words_.push_back(piece);
      }
    }
  }

  std::string_view take(std::string_view key, std::string_view fallback = {}) {
    if (auto node = fields_.extract(key)) return node.mapped();
    if (fallback.empty()) fail("expected " + std::string(key) + "=");
    return fallback;
  }

  uint32_t takeNumber(std::string_view key, std::string_view fallback = {}) {
    return number<uint32_t>(take(key, fallback));
  }

  uint32_t below(uint32_t value, size_t limit, const char* what) const {
    if (value >= limit) fail(std::string(what) + " " + std::to_string(value) + " is out of range");
    return value;
  }

  std::array<uint32_t, 3> takeTriple(std::string_view key) {
    const std::vector<std::string_view> parts = split(take(key, "1,1,1"), ',');
    if (parts.size() != 3) fail(std::string(key) + " needs three numbers");
    const std::array values{number<uint32_t>(parts[0]), number<uint32_t>(parts[1]), number<uint32_t>(parts[2])};
    if (std::ranges::count(values, 0u) != 0) fail(std::string(key) + " may not be zero");
    return values;
  }

  void parseContract(std::string_view version) {
    CmContract& contract = contracts_.emplace_back();
    contract.version = number<uint32_t>(version);
    if (contract.version == 0 || contract.version > kCmContractVersion)
      fail("this release reads contracts up to version " + std::to_string(kCmContractVersion));
    viewNames_.clear();
    for (++line_; comment() != kClosing; ++line_) {
      readLine();
      if (words_.empty()) fail("expected '// " + std::string(kClosing) + "'");
      if (words_[0] == "kernel" && words_.size() == 2) {
        parseKernel(contract);
      } else if (words_[0] == "assume" && words_.size() == 1) {
        parseAssumption(contract.assumes);
      } else if (words_[0] == "param" && words_.size() == 3) {
        contract.params.push_back(parseParam(contract));
      } else {
        fail("expected a kernel, assume or param line, or '// " + std::string(kClosing) + "'");
      }
      if (!fields_.empty()) fail("unknown field '" + std::string(fields_.begin()->first) + "'");
    }
    if (contract.kernel.empty()) fail("the contract names no kernel");
    below(static_cast<uint32_t>(contract.params.size()), kCmMaxParameters + 1, "the parameter count");
    for (const auto& [position, name] : viewNames_) {
      const auto view = std::ranges::find(contract.params, name, &CmParam::name);
      if (view == contract.params.end() || view->kind != CmParamKind::View) fail(std::string(name) + " is no view");
      contract.params[position].index = static_cast<uint32_t>(view - contract.params.begin());
    }
  }

  void parseKernel(CmContract& contract) {
    if (!contract.kernel.empty()) fail("a contract has one kernel line");
    contract.kernel = identifier(words_[1]);
    if (fields_.contains("lanes")) {
      if (take("unit") != "work-group") fail("lanes needs unit=work-group");
      contract.lanes = takeNumber("lanes");
      if (contract.lanes == 0 || contract.lanes > 1024) fail("lanes must be from 1 to 1024");
    }
    contract.unitSize = takeTriple("unit");
    contract.threadsPerGroup = below(takeNumber("threads", "1"), kCmMaxThreadsPerGroup + 1, "the thread count");
    if (contract.threadsPerGroup == 0) fail("threads may not be zero");
    contract.slmBytes = below(takeNumber("slm", "0"), kCmMaxSlmBytes + 1, "the SLM size");
    contract.assumes.args.resize(below(takeNumber("args"), kMaxArguments, "the argument count"));
    for (uint32_t i = 0; i < contract.assumes.args.size(); ++i) contract.assumes.args[i].aliasClass = i;
  }

  void parseAssumption(Specialization& assumes) {
    if (!fields_.contains("arg")) {
      const bool isAny = fields_.contains("local-size") && fields_["local-size"] == "any";
      assumes.localSize = isAny && !take("local-size").empty() ? kAnyLocalSize : takeTriple("local-size");
      assumes.hasGlobalOffset = take("global-offset", "none") != "none";
      assumes.large = take("sizes", "small") != "small";
      return;
    }
    const uint32_t index = below(takeNumber("arg"), assumes.args.size(), "argument");
    ArgSpecialization& arg = assumes.args[index];
    arg.channelOrder = takeNumber("order", "0");
    arg.channelType = takeNumber("type", "0");
    arg.sampler = takeNumber("sampler", "0");
    arg.localBytes = takeNumber("local-bytes", "0");
    if (fields_.contains("overlaps")) arg.aliasClass = below(takeNumber("overlaps"), index + 1, "argument");
    if (fields_.contains("value")) arg.value = number<int64_t>(take("value"));
  }

  CmParam parseParam(const CmContract& contract) {
    const KindSyntax* syntax = std::ranges::find(kKinds, words_[2], &KindSyntax::word);
    if (syntax == std::end(kKinds)) fail("unknown kind of parameter '" + std::string(words_[2]) + "'");
    CmParam param{.name = identifier(words_[1]), .kind = static_cast<CmParamKind>(syntax - kKinds)};
    if (syntax->hasArg) param.arg = below(takeNumber("arg"), contract.assumes.args.size(), "argument");
    if (syntax->hasSize) param.size = takeNumber("bytes", "4");
    if (param.kind == CmParamKind::Value) {
      if (!std::has_single_bit(param.size) || param.size > kCmMaxVectorBytes)
        fail("the bytes of a value are a power of two, up to 128");
    } else if (!param.isSurface()) {
      checkScalarSize(param.size);
    }
    if (param.kind == CmParamKind::ViewRows) {
      viewNames_.emplace_back(contract.params.size(), take("view"));
    } else if (param.kind == CmParamKind::ImageField) {
      param.index = static_cast<uint32_t>(std::ranges::find(kImageFields, take("field")) - kImageFields);
      if (param.index == std::size(kImageFields)) fail("unknown image field");
    } else if (param.kind == CmParamKind::Value) {
      param.index = takeNumber("at", "0");
    } else if (param.kind == CmParamKind::Picture) {
      if (param.size != 1 && param.size != 4) fail("a picture's pixels have 1 or 4 bytes");
    } else if (param.kind == CmParamKind::Sampler) {
      param.index = takeNumber("addressing");
      if (param.index != kSamplerClampToEdge && param.index != kSamplerRepeat && param.index != kSamplerMirroredRepeat)
        fail("addressing is 2 for clamp to edge, 6 for repeat or 8 for mirrored repeat");
    } else if (!syntax->indexKey.empty()) {
      param.index = below(takeNumber("dim"), 3, "dimension");
    }
    if (param.kind == CmParamKind::View && fields_.contains("pitch")) {
      for (std::string_view term : split(take("pitch"), '+')) param.pitch.push_back(parsePitchTerm(contract, term));
    }
    return param;
  }

  void checkScalarSize(uint32_t size) const {
    if (size != 1 && size != 2 && size != 4 && size != 8) fail("a scalar has 1, 2, 4 or 8 bytes");
  }

  CmPitchTerm parsePitchTerm(const CmContract& contract, std::string_view text) const {
    CmPitchTerm term;
    for (std::string_view factor : split(text, '*')) {
      if (factor.starts_with("global") && !term.globalSize) {
        term.globalSize = below(number<uint32_t>(factor.substr(6)), 3, "dimension");
      } else if (factor.starts_with("arg")) {
        const std::vector<std::string_view> parts = split(factor.substr(3), ':');
        if (parts.size() != 1 && parts.size() != 3) fail("expected argN or argN:offset:bytes");
        CmScalarRef scalar{.arg = below(number<uint32_t>(parts[0]), contract.assumes.args.size(), "argument")};
        if (parts.size() == 3) scalar = {scalar.arg, number<uint32_t>(parts[1]), number<uint32_t>(parts[2])};
        checkScalarSize(scalar.size);
        term.scalars.push_back(scalar);
      } else if (__builtin_mul_overflow(term.scale, number<int64_t>(factor), &term.scale)) {
        fail("the pitch is too large");
      }
    }
    return term;
  }

  void parseTable(std::string_view title) {
    CmParam* table = nullptr;
    for (CmContract& contract : contracts_) {
      for (CmParam& param : contract.params) {
        if (param.kind == CmParamKind::Table && title == contract.kernel + "." + param.name) table = &param;
      }
    }
    if (table == nullptr) fail("no contract has the table " + std::string(title));
    table->bytes.clear();
    for (++line_; !comment().empty() && comment().find_first_not_of(kHexDigits) == std::string_view::npos; ++line_) {
      const std::string_view digits = comment();
      if (digits.size() % 2 != 0) fail("a table's bytes have two digits each");
      for (size_t i = 0; i < digits.size(); i += 2) {
        table->bytes.push_back(static_cast<uint8_t>(kHexDigits.find(digits[i]) * 16 + kHexDigits.find(digits[i + 1])));
      }
    }
    --line_;
  }

  std::vector<std::string_view> lines_;
  size_t line_ = 0;
  std::vector<std::string_view> words_;
  std::map<std::string_view, std::string_view> fields_;
  std::vector<std::pair<size_t, std::string_view>> viewNames_;  // a ViewRows may come before its View
  std::vector<CmContract> contracts_;
};

}  // namespace

std::string formatCmContract(const CmContract& contract) {
  const Specialization& assumes = contract.assumes;
  std::string text = "// " + std::string(kOpening) + std::to_string(contract.version) + "\n";
  text +=
      "//   kernel " + contract.kernel + " unit=" +
      (contract.lanes != 0 ? "work-group lanes=" + std::to_string(contract.lanes) : formatTriple(contract.unitSize)) +
      " threads=" + std::to_string(contract.threadsPerGroup) + " slm=" + std::to_string(contract.slmBytes) +
      " args=" + std::to_string(assumes.args.size()) + "\n";
  text += "//   assume";
  if (assumes.localSize != Specialization().localSize)
    text += " local-size=" + (assumes.localSize == kAnyLocalSize ? "any" : formatTriple(assumes.localSize));
  text += std::string(" global-offset=") + (assumes.hasGlobalOffset ? "any" : "none");
  text += std::string(" sizes=") + (assumes.large ? "any" : "small") + "\n";
  for (size_t i = 0; i < assumes.args.size(); ++i) {
    const std::string facts = formatAssumptions(assumes.args[i], i);
    if (!facts.empty()) text += "//   assume arg=" + std::to_string(i) + facts + "\n";
  }
  size_t width = 0;
  for (const CmParam& param : contract.params) width = std::max(width, param.name.size());
  for (const CmParam& param : contract.params) {
    const std::string padding(width + 1 - param.name.size(), ' ');
    text += "//   param " + param.name + padding + formatParam(contract, param) + "\n";
  }
  return text + "// " + std::string(kClosing) + "\n";
}

std::string formatCmTables(const CmContract& contract) {
  std::string text;
  for (const CmParam& param : contract.params) {
    if (param.kind != CmParamKind::Table) continue;
    text += "\n// " + std::string(kTableOpening) + contract.kernel + "." + param.name;
    for (size_t i = 0; i < param.bytes.size(); ++i) {
      if (i % kTableBytesPerLine == 0) text += "\n// ";
      text += kHexDigits[param.bytes[i] / 16];
      text += kHexDigits[param.bytes[i] % 16];
    }
    text += "\n";
  }
  return text;
}

std::vector<CmContract> parseCmContracts(std::string_view cmText) { return Parser(cmText).parse(); }

}  // namespace cl2cm
