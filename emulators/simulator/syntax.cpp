#include "emulators/simulator/syntax.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <initializer_list>
#include <string_view>
#include <utility>

namespace cl2cm::sim {
namespace {

struct OpcodeRow {
  Opcode opcode;
  std::string_view mnemonic;
  Unit unit;
  uint8_t sources;
};

constexpr OpcodeRow kOpcodes[] = {
#define OPCODE(enumerator, mnemonic, unit, sources) {Opcode::enumerator, mnemonic, Unit::unit, sources},
#include "emulators/simulator/opcodes.def"
#undef OPCODE
};

template <typename T>
T lookUp(std::string_view word, const char* kind, std::initializer_list<std::pair<std::string_view, T>> table) {
  for (const auto& [name, value] : table) {
    if (name == word) return value;
  }
  throw Fault("the simulator does not know the " + std::string(kind) + " '" + std::string(word) + "'");
}

class SyntaxReader {
 public:
  SyntaxReader(const GpuModel& machine, MachineInstruction& instruction)
      : machine_(machine), instruction_(instruction), rest_(instruction.text) {}

  void read() {
    readOptions();
    if (acceptToken("(")) readPredicate();
    readMnemonic();
    if (instruction_.unit == Unit::Other) return;
    if (acceptToken("(")) {
      instruction_.lanes = number();
      expect("|M");
      instruction_.firstLane = number();
      expect(")");
    }
    if (instruction_.unit == Unit::Branch) return readBranch();
    if (instruction_.unit == Unit::Send) return readSend();
    instruction_.saturates = acceptToken("(sat)");
    if (!instruction_.saturates && acceptToken("(")) {
      readCondition();
      instruction_.saturates = acceptToken("(sat)");
    }
    instruction_.destination = operand(true);
    for (unsigned i = 0; i < instruction_.sourceCount; ++i) instruction_.sources[i] = operand(false);
  }

 private:
  bool accept(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }
  void skipBlanks() {
    while (accept(" ")) {
    }
  }
  bool acceptToken(std::string_view text) {
    skipBlanks();
    return accept(text);
  }
  [[noreturn]] void fail() const { throw Fault("the simulator cannot read '" + std::string(rest_) + "'"); }
  void expect(std::string_view text) {
    if (!acceptToken(text)) fail();
  }

  std::string_view takeWhile(int (*belongs)(int)) {
    const std::string_view taken = rest_.substr(0, std::ranges::find_if_not(rest_, belongs) - rest_.begin());
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view letters() { return takeWhile(isalpha); }
  bool atNumber() const { return !rest_.empty() && isdigit(rest_[0]) != 0; }

  uint64_t number() {
    const bool negative = acceptToken("-");
    const int base = accept("0x") ? 16 : 10;
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, base);
    if (error != std::errc()) fail();
    rest_.remove_prefix(end - rest_.data());
    return negative ? -value : value;
  }

  // The other options schedule and compact, which changes no result.
  void readOptions() {
    rest_ = rest_.substr(0, rest_.find("//"));
    const std::string_view options = rest_.substr(std::min(rest_.find('{'), rest_.size()));
    instruction_.writesAccumulator = options.find("AccWrEn") != std::string_view::npos;
    instruction_.endsThread = options.find("EOT") != std::string_view::npos;
    rest_.remove_suffix(options.size());
  }

  void readFlag() {
    expect("f");
    const unsigned index = number();
    expect(".");
    instruction_.flagBit = 32 * index + 16 * number();
  }

  void readPredicate() {
    using Kind = Predicate::Kind;
    Predicate& predicate = instruction_.predicate;
    instruction_.noMask = accept("W");
    if (accept(")")) return;
    accept("&");
    predicate.inverted = accept("~");
    readFlag();
    predicate.kind = Kind::PerLane;
    if (accept(".")) {
      predicate.kind =
          lookUp<Kind>(letters(), "predicate",
                       {{"any", Kind::Any}, {"all", Kind::All}, {"anyv", Kind::AnyOfPair}, {"allv", Kind::AllOfPair}});
      if (atNumber()) {
        predicate.group = number();
        expect("h");
      }
    }
    expect(")");
  }

  void readMnemonic() {
    skipBlanks();
    std::string_view name = takeWhile(isgraph);
    const std::string_view stem = name.substr(0, name.find('.'));
    const std::string_view suffix = name.substr(std::min(stem.size() + 1, name.size()));
    if (stem != "math" && stem != "sync") name = stem;
    const OpcodeRow* row = std::ranges::find(kOpcodes, name, &OpcodeRow::mnemonic);
    if (row == std::end(kOpcodes)) throw Fault("the simulator does not know this instruction");
    instruction_.opcode = row->opcode;
    instruction_.unit = row->unit;
    instruction_.sourceCount = row->sources;
    instruction_.branchControl = suffix == "b";
    if (row->opcode == Opcode::Bfn) instruction_.truthTable = std::stoul(std::string(suffix), nullptr, 16);
    if (row->unit != Unit::Send || suffix.empty()) return;
    using enum SharedFunction;
    instruction_.function = lookUp<SharedFunction>(suffix, "shared function",
                                                   {{"smpl", Sampler},
                                                    {"gtwy", Gateway},
                                                    {"ts", Spawner},
                                                    {"dcro", ConstantCache},
                                                    {"dc0", DataCache0},
                                                    {"dc1", DataCache1},
                                                    {"ugm", Untyped},
                                                    {"tgm", Typed},
                                                    {"slm", Slm}});
  }

  void readCondition() {
    using enum Condition;
    instruction_.condition = lookUp<Condition>(letters(), "condition",
                                               {{"eq", Eq},
                                                {"ne", Ne},
                                                {"gt", Gt},
                                                {"ge", Ge},
                                                {"lt", Lt},
                                                {"le", Le},
                                                {"ov", Overflow},
                                                {"un", Unordered},
                                                {"eo", EarlyOut}});
    expect(")");
    readFlag();
  }

  DataType type() {
    using enum DataType;
    return lookUp<DataType>(letters(), "type",
                            {{"ub", UB},
                             {"b", B},
                             {"uw", UW},
                             {"w", W},
                             {"ud", UD},
                             {"d", D},
                             {"uq", UQ},
                             {"q", Q},
                             {"hf", HF},
                             {"f", F},
                             {"df", DF},
                             {"uv", UV},
                             {"v", V},
                             {"vf", VF}});
  }

  // A destination and a third source give a stride alone, and the other sources of three leave out the width.
  void readRegion(Operand& operand) {
    const unsigned first = number();
    if (accept(",")) {
      operand.addressPerRow = true;
      operand.width = first;
      operand.stride = number();
    } else if (!accept(";")) {
      operand.rowStride = first;
    } else if (const unsigned second = number(); accept(",")) {
      operand.rowStride = first;
      operand.width = second;
      operand.stride = number();
    } else {
      operand.rowStride = first == 0 ? second : first;
      operand.width = first == 0 || second == 0 ? 1 : std::max(first / second, 1u);
      operand.stride = second;
    }
    expect(">");
  }

  unsigned registerStart(std::string_view name, unsigned index, Operand& operand) const {
    operand.file = name == "acc" ? Operand::File::Accumulator : Operand::File::Direct;
    if (name == "r" || name == "acc") return index * machine_.registerBytes;
    if (name == "f") return kFlagRegisters + 4 * index;
    return lookUp<unsigned>(name, "register",
                            {{"a", kAddressRegister},
                             {"cr", kControlRegister},
                             {"sr", kStatusRegister},
                             {"ce", kChannelEnableRegister},
                             {"n", kNotificationRegister},
                             {"s", kScalarRegister}});
  }

  Operand operand(bool isDestination) {
    Operand operand;
    skipBlanks();
    if (atNumber() || (rest_.size() > 1 && rest_[0] == '-' && isdigit(rest_[1]) != 0)) {
      operand.file = Operand::File::Immediate;
      operand.bits = number();
      if (accept(":a0.")) {
        instruction_.addressOffset = operand.bits;
        return {.file = Operand::File::Direct, .start = static_cast<uint16_t>(kAddressRegister + 4 * number())};
      }
      if (accept(":")) operand.type = type();
      return operand;
    }
    operand.negated = accept("-") || accept("~");
    operand.absolute = accept("(abs)");
    unsigned element = 0;
    if (accept("r[s0.")) {
      operand.file = Operand::File::Indirect;
      operand.start = kScalarRegister + number();
      expect("]");
    } else if (accept("r[a0.")) {
      operand.file = Operand::File::Indirect;
      operand.start = kAddressRegister + 2 * number();
      if (accept(",")) operand.displacement = static_cast<int16_t>(number());
      expect("]");
    } else if (const std::string_view name = letters(); name != "null") {
      operand.start = registerStart(name, atNumber() ? number() : 0, operand);
    }
    if (accept(".mme")) {
      operand.extended = static_cast<int8_t>(number());
      operand.rowStride = 1;
    } else if (accept(".nomme")) {
      operand.rowStride = 1;
    } else if (accept(".")) {
      element = number();
    }
    if (isDestination) operand.rowStride = 1;
    if (accept("<")) readRegion(operand);
    if (accept(":")) {
      if (atNumber()) {
        operand.registers = number();
      } else {
        operand.type = type();
      }
    }
    operand.start += element * sizeOf(operand.type);
    return operand;
  }

  uint32_t label() {
    expect("L");
    return number();
  }

  void readBranch() {
    skipBlanks();
    if (instruction_.opcode == Opcode::Return || (instruction_.opcode == Opcode::Jmpi && rest_.starts_with("r"))) {
      instruction_.sourceCount = 1;
      instruction_.sources[0] = operand(false);
      return;
    }
    if (instruction_.opcode == Opcode::Call) instruction_.destination = operand(true);
    instruction_.jip = label();
    instruction_.uip = acceptToken("L") ? number() : instruction_.jip;
  }

  void readSend() {
    instruction_.destination = operand(true);
    const bool isSplit = instruction_.opcode == Opcode::SplitSend || machine_.family >= Family::XeLp;
    for (unsigned i = 0; i < 4; ++i) {
      const bool gathersRegisters = instruction_.sources[0].file == Operand::File::Indirect;
      if (i != 1 || (isSplit && !gathersRegisters)) instruction_.sources[i] = operand(false);
    }
  }

  const GpuModel& machine_;
  MachineInstruction& instruction_;
  std::string_view rest_;
};

}  // namespace

void readSyntax(const GpuModel& machine, MachineInstruction& instruction) { SyntaxReader(machine, instruction).read(); }

}  // namespace cl2cm::sim
