#include "translator/gpu/genx_lowering.h"

#include <algorithm>
#include <map>
#include <set>

#include "translator/gpu/llvm_text.h"

namespace cl2cm::toolchain {
namespace {

using Values = std::vector<LlvmValue>;
using Lines = std::vector<std::string_view>;
constexpr auto npos = std::string_view::npos;

// How an intrinsic differs from a plain call. `overloads` lists the types in its name: r for the result, and digits
// for arguments. Masks reach it as vectors of i16 and become vectors of i1.
struct Intrinsic {
  std::string_view name;
  std::string_view overloads;
  enum Mask { None, Plain, Predicate } firstArgument = None;
};

// Any other is overloaded on its result alone.
constexpr Intrinsic kIntrinsics[] = {
    {"rdregioni", "r04"},
    {"rdregionf", "r04"},
    {"wrregioni", "r157"},
    {"wrregionf", "r157"},
    {"any", "0", Intrinsic::Plain},
    {"all", "0", Intrinsic::Plain},
    {"fmin", "r0"},
    {"fmax", "r0"},
    {"smin", "r0"},
    {"smax", "r0"},
    {"umin", "r0"},
    {"umax", "r0"},
    {"cbit", "r0"},
    {"smulh", "r0"},
    {"umulh", "r0"},
    {"fptosi.sat", "r0"},
    {"fptoui.sat", "r0"},
    {"sstrunc.sat", "r0"},
    {"sutrunc.sat", "r0"},
    {"ustrunc.sat", "r0"},
    {"uutrunc.sat", "r0"},
    {"oword.st", "2"},
    {"media.st", "6"},
    {"gather.scaled", "r05", Intrinsic::Predicate},
    {"gather4.scaled", "r05", Intrinsic::Predicate},
    {"scatter.scaled", "056", Intrinsic::Predicate},
    {"scatter4.scaled", "056", Intrinsic::Predicate},
    {"dword.atomic.inc", "r0", Intrinsic::Predicate},
    {"dword.atomic.dec", "r0", Intrinsic::Predicate},
    {"dword.atomic.cmpxchg", "r0", Intrinsic::Predicate},
    {"dword.atomic.", "r02", Intrinsic::Predicate},
    {"group.id.", ""},
    {"barrier", ""},
    {"fence", ""},
};

// In the order of cm_detail::AtomicOp.
constexpr const char* kAtomics[] = {"add",     "sub", "inc", "dec", "min",  "max", "xchg",
                                    "cmpxchg", "and", "or",  "xor", "imin", "imax"};

// The bits of cr0 that keep denormals of all three sizes.
constexpr int kKeepDenormals = 0x4c0;

// The driver passes a thread's local id as three dwords. The back end's own intrinsic would read them as words.
constexpr std::string_view kLocalId = "%genx.local.id";
constexpr int kLocalIdKind = 0x18;

LlvmValue integer(int value) { return {{"i32"}, std::to_string(value)}; }

// "genx_oword_ld" from the mangled name of one of the header's primitives, or nothing.
std::string primitiveName(std::string_view callee) {
  constexpr std::string_view kPrefix = "_ZN9cm_detail";
  if (!callee.starts_with(kPrefix)) return "";
  callee.remove_prefix(kPrefix.size());
  const size_t digits = callee.find_first_not_of("0123456789");
  if (digits == 0 || digits == npos) return "";
  const std::string name(callee.substr(digits, std::stoul(std::string(callee.substr(0, digits)))));
  return name.starts_with("genx_") || name.starts_with("pseudo_") ? name : "";
}

struct Block {
  std::string label;
  Lines lines;
};

// The state of the enclosing SIMD_IFs, innermost last.
struct Scope {
  LlvmValue condition;
  LlvmValue active;
};
using Scopes = std::vector<Scope>;

class KernelLowering {
 public:
  KernelLowering(const CmContract& contract, std::set<std::string>& declarations)
      : contract_(contract), declarations_(declarations) {}

  // Blocks are visited along the edges, so that a value is met before its uses and each block knows its scopes.
  std::string lower(const Lines& body) {
    splitBlocks(body);
    std::vector<std::string> lowered(blocks_.size());
    std::vector<bool> seen(blocks_.size());
    std::vector<std::pair<size_t, Scopes>> work{{0, {}}};
    seen[0] = true;
    while (!work.empty()) {
      std::tie(block_, scopes_) = work.back();
      work.pop_back();
      out_ = blocks_[block_].label + ":\n";
      for (const std::string_view line : blocks_[block_].lines) lowerLine(line);
      lowered[block_] = std::move(out_);
      for (const size_t next : successors(block_)) {
        if (!seen[next]) work.emplace_back(next, scopes_);
        seen[next] = true;
      }
    }
    std::string text;
    for (const std::string& block : lowered) text += block;
    return text;
  }

  bool readsLocalId = false;

 private:
  [[noreturn]] void fail(const std::string& why) const {
    throw ToolchainError("kernel " + contract_.kernel + ": " + why);
  }

  void splitBlocks(const Lines& body) {
    for (const std::string_view line : body) {
      if (line.empty()) continue;
      if (!line.starts_with(' ')) {
        blocks_.push_back({std::string(line.substr(0, line.find(':')))});
        blockByLabel_[blocks_.back().label] = blocks_.size() - 1;
      } else if (!blocks_.empty()) {
        blocks_.back().lines.push_back(line);
      }
    }
    if (blocks_.empty()) fail("its LLVM assembly has no labels");
  }

  std::vector<size_t> successors(size_t block) const {
    std::vector<size_t> result;
    for (std::string_view line : blocks_[block].lines) {
      for (size_t at; (at = line.find("label %")) != npos;) {
        line.remove_prefix(at + 7);
        result.push_back(blockByLabel_.at(std::string(line.substr(0, line.find_first_of(", ]")))));
      }
    }
    return result;
  }

  LlvmValue emit(const LlvmType& type, const std::string& instruction) {
    LlvmValue value{type, "%genx." + std::to_string(nextName_++)};
    out_ += "  " + value.name + " = " + instruction + "\n";
    return value;
  }

  LlvmValue convert(const char* op, const LlvmValue& value, const LlvmType& type) {
    return value.type == type ? value : emit(type, op + (" " + value.text()) + " to " + type.text());
  }

  LlvmValue toPredicate(const LlvmValue& mask) {
    return emit({"i1", mask.type.lanes}, "icmp ne " + mask.text() + ", zeroinitializer");
  }

  LlvmValue select(const LlvmValue& predicate, const LlvmValue& a, const LlvmValue& b) {
    return emit(a.type, "select " + predicate.text() + ", " + a.text() + ", " + b.text());
  }

  // The lanes that the SIMD_IFs leave active for an operation of this width, if they mask it.
  std::optional<LlvmValue> activeLanes(unsigned lanes) const {
    if (scopes_.empty() || lanes <= 1) return std::nullopt;
    if (lanes != scopes_.back().active.type.lanes)
      fail("an operation inside SIMD_IF has another width than the condition");
    return scopes_.back().active;
  }

  LlvmValue restrict(const LlvmValue& predicate) {
    const std::optional<LlvmValue> active = activeLanes(predicate.type.lanes);
    return active ? emit(predicate.type, "and " + predicate.text() + ", " + active->name) : predicate;
  }

  LlvmValue intrinsic(const std::string& name, const LlvmType& type, Values arguments) {
    const Intrinsic* known = std::ranges::find_if(kIntrinsics, [&](const Intrinsic& entry) {
      return entry.name.ends_with('.') ? name.starts_with(entry.name) : name == entry.name;
    });
    const Intrinsic form = known != std::end(kIntrinsics) ? *known : Intrinsic{name, "r"};
    if (form.firstArgument != Intrinsic::None) arguments[0] = toPredicate(arguments[0]);
    if (form.firstArgument == Intrinsic::Predicate) arguments[0] = restrict(arguments[0]);
    std::string callee = type.text() + (name == "fma" ? " @llvm." : " @llvm.genx.") + name;
    for (const char which : form.overloads)
      callee += "." + (which == 'r' ? type : arguments[which - '0'].type).mangled();
    std::string types;
    std::string operands;
    for (const LlvmValue& argument : arguments) {
      types += (types.empty() ? "" : ", ") + argument.type.text();
      operands += (operands.empty() ? "" : ", ") + argument.text();
    }
    declarations_.insert("declare " + callee + "(" + types + ")\n");
    const std::string call = "call " + callee + "(" + operands + ")";
    if (type.element != "void") return emit(type, call);
    out_ += "  " + call + "\n";
    return {};
  }

  int constant(const LlvmValue& value) const {
    if (!value.constant()) fail("a reference must name one variable, and may not be chosen at run time");
    return *value.constant();
  }

  // A variable seen as a vector of some element type. The operands are those of a cm_detail::Place.
  struct Root {
    LlvmValue address;
    LlvmType stored;
    LlvmType seen;
    LlvmValue offset;
  };

  Root rootOf(const Values& place, const LlvmType& access) {
    const int code = constant(place[1]);
    const char* floatName = code == -2 ? "half" : code == -4 ? "float" : "double";
    const LlvmType stored{code < 0 ? floatName : "i" + std::to_string(8 * code),
                          static_cast<unsigned>(constant(place[2]))};
    const unsigned bytes = stored.lanes * stored.elementBytes();
    if (bytes % access.elementBytes() != 0)
      fail("format needs a variable whose size is a multiple of the new element's");
    LlvmValue offset{{"i16"}, place[3].name};
    if (!place[3].constant()) offset = convert("trunc", place[3], {"i16"});
    return {convert("bitcast", place[0], {stored.text() + "*"}),
            stored,
            {access.element, bytes / access.elementBytes()},
            offset};
  }

  LlvmValue load(const Root& root) {
    return convert("bitcast",
                   emit(root.stored, "load " + root.stored.text() + ", " + root.address.text() + ", align 1"),
                   root.seen);
  }

  void store(const Root& root, const LlvmValue& value) {
    const LlvmValue stored = convert("bitcast", value, root.stored);
    out_ += "  store " + stored.text() + ", " + root.address.text() + ", align 1\n";
  }

  struct Region {
    int rowStride = 0;
    int width = 1;
    int stride = 0;
  };

  // The simplest description of the same elements.
  Region regionOf(const Values& operands, unsigned lanes) const {
    Region region{constant(operands[4]), constant(operands[5]), constant(operands[6])};
    const int count = static_cast<int>(lanes);
    if (region.width == 1) region = {0, count, region.rowStride};
    if (region.width == count || region.rowStride == region.width * region.stride) region = {0, count, region.stride};
    return region;
  }

  static bool isWhole(const Root& root, const Region& region, const LlvmType& type) {
    return type == root.seen &&
           (type.lanes == 1 || (region.stride == 1 && region.width == static_cast<int>(type.lanes)));
  }

  LlvmValue readRegion(const Root& root, const Region& region, const LlvmType& type) {
    const LlvmValue whole = load(root);
    if (isWhole(root, region, type)) return whole;
    return intrinsic(type.isFloat() ? "rdregionf" : "rdregioni", type,
                     {whole,
                      integer(region.rowStride),
                      integer(region.width),
                      integer(region.stride),
                      root.offset,
                      {{"i32"}, "undef"}});
  }

  void writeRegion(const Root& root, const Region& region, const LlvmValue& value) {
    const std::optional<LlvmValue> active = activeLanes(value.type.lanes);
    if (isWhole(root, region, value.type)) return store(root, active ? select(*active, value, load(root)) : value);
    store(root, intrinsic(value.type.isFloat() ? "wrregionf" : "wrregioni", root.seen,
                          {load(root),
                           value,
                           integer(region.rowStride),
                           integer(region.width),
                           integer(region.stride),
                           root.offset,
                           {{"i32"}, "undef"},
                           active.value_or(LlvmValue{{"i1"}, "true"})}));
  }

  // Whether the branch that the current block ends in guards only what a predicate can mask.
  bool guardsOnlyLanes() const {
    const std::vector<size_t> arms = successors(block_);
    if (arms.size() != 2 || successors(arms[0]) != std::vector{arms[1]}) return false;
    for (const std::string_view line : blocks_[arms[1]].lines) {
      if (line.find(" = phi ") != npos) return false;
    }
    return std::ranges::none_of(blocks_[arms[0]].lines, [](std::string_view line) {
      return (line.starts_with("  store ") && !line.starts_with("  store <")) || line.find("<1 x ") != npos;
    });
  }

  LlvmValue openScope(const LlvmValue& condition) {
    scopes_.push_back({condition, restrict(condition)});
    if (guardsOnlyLanes()) return {{"i1"}, "true"};
    return intrinsic("any", {"i1"}, {scopes_.back().active});
  }

  Scope closeScope() {
    if (scopes_.empty()) fail("control leaves a SIMD_IF other than through its end");
    Scope scope = std::move(scopes_.back());
    scopes_.pop_back();
    return scope;
  }

  LlvmValue lowerPseudo(const std::string& name, const LlvmCall& call) {
    const Values& operands = call.arguments;
    if (name == "read_region")
      return readRegion(rootOf(operands, call.type), regionOf(operands, call.type.lanes), call.type);
    if (name == "select") return select(toPredicate(operands[0]), operands[1], operands[2]);
    if (name == "undefined") return {call.type, "undef"};
    if (name == "simd_enter") return openScope(toPredicate(operands[0]));
    if (name == "simd_flip") {
      const LlvmValue condition = closeScope().condition;
      return openScope(emit(condition.type, "icmp eq " + condition.text() + ", zeroinitializer"));
    }
    if (name == "pack") {
      return convert("zext",
                     convert("bitcast", toPredicate(operands[0]), {"i" + std::to_string(operands[0].type.lanes)}),
                     call.type);
    }
    if (name == "element") {
      elements_[call.result] = operands;
      return convert("bitcast", emit({"i8*"}, "getelementptr i8, " + operands[0].text() + ", " + operands[3].text()),
                     call.type);
    }
    if (name == "write_region")
      writeRegion(rootOf(operands, operands[7].type), regionOf(operands, operands[7].type.lanes), operands[7]);
    if (name == "simd_leave") closeScope();
    if (name == "slm_init" && static_cast<uint32_t>(operands[0].constant().value_or(-1)) > contract_.slmBytes) {
      fail("cm_slm_init needs a constant of at most the contract's slm=" + std::to_string(contract_.slmBytes));
    }
    return {};
  }

  LlvmValue lowerPrimitive(std::string name, LlvmCall call) {
    if (name.starts_with("pseudo_")) return lowerPseudo(name.substr(7), call);
    if (name == "genx_local_id") {
      readsLocalId = true;
      return {call.type, std::string(kLocalId)};
    }
    name.erase(0, 5);
    std::ranges::replace(name, '_', '.');
    if (name == "dword.atomic") {
      name += std::string(".") + kAtomics[constant(call.arguments[0])];
      call.arguments.erase(call.arguments.begin());
    }
    if (!scopes_.empty() && (name.starts_with("oword") || name.starts_with("media") || name == "barrier")) {
      fail("block I/O and barriers are not allowed inside SIMD_IF");
    }
    return intrinsic(name, call.type, call.arguments);
  }

  void define(std::string_view name, const LlvmValue& value) {
    out_ += "  " + std::string(name) + " = bitcast " + value.text() + " to " + value.type.text() + "\n";
  }

  // A load or store through a reference to an element becomes a region of one, so that the variable stays in registers.
  bool lowerElementAccess(std::string_view line) {
    const bool isStore = line.starts_with("  store ");
    const size_t load = line.find(" = load ");
    if (!isStore && load == npos) return false;
    const Lines operands = splitOperands(line.substr(isStore ? 8 : load + 8));
    const auto element = elements_.find(LlvmValue::parse(operands.at(1)).name);
    if (element == elements_.end()) return false;
    const LlvmValue value = LlvmValue::parse(operands[0]);
    if (isStore) {
      writeRegion(rootOf(element->second, value.type), {0, 1, 1}, value);
    } else {
      define(line.substr(2, load - 2), readRegion(rootOf(element->second, value.type), {0, 1, 1}, value.type));
    }
    return true;
  }

  void lowerLine(std::string_view line) {
    const std::optional<LlvmCall> call = parseCall(line);
    if (call && call->callee.starts_with("llvm.lifetime")) return;
    if (call && !call->callee.starts_with("llvm.")) {
      const std::string name = primitiveName(call->callee);
      if (name.empty()) fail("it calls " + call->callee + ", which is recursive or not defined");
      const LlvmValue result = lowerPrimitive(name, *call);
      if (!call->result.empty()) define(call->result, result);
    } else if (!lowerElementAccess(line)) {
      out_.append(line).append("\n");
    }
  }

  const CmContract& contract_;
  std::set<std::string>& declarations_;
  std::vector<Block> blocks_;
  std::map<std::string, size_t> blockByLabel_;
  std::map<std::string, Values> elements_;
  size_t block_ = 0;
  Scopes scopes_;
  std::string out_;
  unsigned nextName_ = 0;
};

std::string kernelHead(const LlvmCall& head, const CmContract& contract, bool denormals, bool takesLocalId) {
  std::string text = "define dllexport spir_kernel void @" + head.callee + "(";
  for (size_t i = 0; i < head.arguments.size(); ++i) {
    const CmParam& param = contract.params.at(i);
    const char* description = !param.isSurface()                ? ""
                              : param.kind == CmParamKind::View ? "image2d_media_block_t read_write"
                                                                : "buffer_t read_write";
    text += (i == 0 ? "" : ", ") + head.arguments[i].type.text() + " \"VCArgumentDesc\"=\"" + description +
            "\" \"VCArgumentIOKind\"=\"0\" \"VCArgumentKind\"=\"" + (param.isSurface() ? "2" : "0") + "\" " +
            head.arguments[i].name;
  }
  if (takesLocalId) {
    text += (head.arguments.empty() ? "" : ", ") + std::string("<3 x i32> \"VCArgumentKind\"=\"") +
            std::to_string(kLocalIdKind) + "\" " + std::string(kLocalId);
  }
  text += ") nounwind \"VCFunction\" \"VCSLMSize\"=\"" + std::to_string(contract.slmBytes) + "\"";
  if (denormals) text += " \"VCFloatControl\"=\"" + std::to_string(kKeepDenormals) + "\"";
  return text + " !intel_reqd_sub_group_size !{i32 1} {\n";
}

}  // namespace

std::string lowerToGenX(std::string_view module, const CmSource& source) {
  Lines lines;
  for (size_t end; (end = module.find('\n')) != npos; module.remove_prefix(end + 1))
    lines.push_back(module.substr(0, end));
  std::string text;
  std::set<std::string> declarations;
  std::set<std::string> found;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (line->starts_with("@llvm.") || line->starts_with("!llvm.")) continue;
    if (!line->starts_with("define ")) {
      text.append(*line).append("\n");
      continue;
    }
    const auto end = std::find(line, lines.end(), "}");
    const std::optional<LlvmCall> head = parseCall(*line);
    if (!head || end == lines.end()) throw ToolchainError("opt-14 wrote assembly that cannot be read");
    const auto contract = std::ranges::find(source.contracts, head->callee, &CmContract::kernel);
    if (contract != source.contracts.end()) {
      found.insert(contract->kernel);
      KernelLowering lowering(*contract, declarations);
      const std::string body = lowering.lower({line + 1, end});
      text += kernelHead(*head, *contract, keepsDenormals(source.text), lowering.readsLocalId) + body + "}\n";
    }
    line = end;
  }
  for (const CmContract& contract : source.contracts) {
    if (!found.contains(contract.kernel))
      throw ToolchainError("kernel " + contract.kernel + " must be declared extern \"C\"");
  }
  for (const std::string& declaration : declarations) text += declaration;
  return text;
}

}  // namespace cl2cm::toolchain
