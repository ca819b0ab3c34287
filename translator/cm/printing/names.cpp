#include "translator/cm/printing/names.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "translator/cm/printing/helpers.h"

namespace cl2cm::cm {
namespace {

// Each list has a space on both sides of every word.
constexpr std::string_view kReserved =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class compl"
    " concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype default"
    " delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long"
    " mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template this"
    " thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t "
    "while"
    " xor xor_eq main std details detail cmtl U8 U16 U32 ChannelMaskType AtomicOp sample16"
    " vector matrix vector_ref matrix_ref stream half uchar ushort uint ulong svmptr_t SurfaceIndex SamplerIndex"
    " read write read_scaled write_scaled read_untyped write_untyped write_atomic printf"
    " assert errno stdin stdout stderr linux unix i386 offsetof alloca ";
constexpr std::string_view kLibrary =
    " abort abs accept access advance alarm atexit atof atoi atol basename bcmp bcopy bind brk bsearch bzero calloc "
    "chdir"
    " clock clone close connect crypt daemon div drem dup encrypt environ erf error exit fclose fflush ffs finite fopen"
    " fork fprintf fputs fread free fwrite gamma getc getenv gets index j0 j1 jn kill labs ldiv link listen malloc "
    "memchr"
    " memcmp memcpy memmove memset nan nice open pause pipe poll putc puts qsort raise rand random realloc recv remove"
    " rename rewind rindex round scalb scanf select send signal signgam significand sleep snprintf sprintf srand stat"
    " step strcat strchr strcmp strcpy strlen strncmp strncpy strstr swab sync system time times timezone tolower"
    " toupper truncate unlink wait y0 y1 yn N ";

bool lists(std::string_view list, const std::string& word) { return list.find(" " + word + " ") != list.npos; }

// The CM runtime takes no kernel name of 256 bytes, which those of SYCL can pass.
constexpr size_t kLongestName = 200;

std::string legalName(std::string_view wanted) {
  std::string name;
  for (const char c : wanted) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0 && static_cast<unsigned char>(c) < 0x80) {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  name.resize(std::min(name.size(), kLongestName));
  if (name.ends_with('_')) name.pop_back();
  if (name.empty() || std::isdigit(name[0]) != 0) name.insert(0, "v");
  const bool taken = lists(kReserved, name) || isHelper(name) || looksLikeMacro(name) || name.starts_with("cm_") ||
                     name.starts_with("Cm") || name.starts_with("M_") || name.ends_with("_t");
  return taken ? name + "_" : name;
}

}  // namespace

bool looksLikeMacro(const std::string& name) {
  return name.size() > 2 && std::isupper(name[0]) != 0 &&
         std::ranges::none_of(name, [](unsigned char c) { return std::islower(c) != 0; });
}

bool Names::isFree(const std::string& name, const Set& avoided) const {
  return !globals_.contains(name) && !(seesParameters_ && parameters_.contains(name)) && !avoided.contains(name);
}

std::string Names::pick(std::string_view wanted, Set& scope, const Set& avoided) {
  const std::string stem = legalName(wanted);
  std::string name = stem;
  while (!isFree(name, avoided))
    name = stem + (std::isdigit(stem.back()) != 0 ? "_" : "") + std::to_string(++lastSuffix_[stem] + 1);
  scope.insert(name);
  usedInFunction_.insert(name);
  usedInKernel_.insert(name);
  return name;
}

std::string Names::global(std::string_view wanted) {
  return pick(lists(kLibrary, std::string(wanted)) ? std::string(wanted) + "Cm" : std::string(wanted), globals_,
              usedInKernel_);
}

std::string Names::function(const std::string& wanted) {
  std::string name = wanted;
  for (unsigned number = 2; globals_.contains(legalName(name)); ++number) name = wanted + "_" + std::to_string(number);
  return global(name);
}

// No other name is in capitals without ending in an underscore, but for those of CM itself.
std::string Names::number(const std::string& wanted) {
  const auto starts = [&](const char* prefix) { return wanted.starts_with(prefix); };
  const bool isOurs = wanted == "SAT" || wanted == "DWALIGNED" || lists(kReserved, wanted) ||
                      std::ranges::any_of(std::array{"CM_", "ATOMIC_", "SIMD_", "GENX_", "M_"}, starts);
  if (isOurs || !looksLikeMacro(wanted) || legalName(wanted) != wanted + "_" || !isFree(wanted, usedInKernel_))
    return global(wanted);
  return *globals_.insert(wanted).first;
}

std::string Names::parameter(std::string_view wanted) { return pick(wanted, parameters_, usedInKernel_); }
std::string Names::local(std::string_view wanted) { return pick(wanted, locals_, locals_); }

std::string Names::counter() {
  return pick(isFree("n", usedInFunction_) ? "n" : isFree("k", usedInFunction_) ? "k" : "j", locals_, usedInFunction_);
}

std::string Names::scoped(const std::vector<std::string>& wanted) {
  const auto unused =
      std::ranges::find_if(wanted, [&](const std::string& name) { return isFree(legalName(name), locals_); });
  std::string name = local(unused != wanted.end() ? *unused : wanted[0]);
  if (!blocks_.empty()) blocks_.back().push_back(name);
  return name;
}

void Names::leaveBlock() {
  for (const std::string& name : blocks_.back()) release(name);
  blocks_.pop_back();
  lastSuffix_.clear();
}

void Names::startKernel() {
  parameters_.clear();
  usedInKernel_.clear();
  startFunction(true);
}

void Names::startFunction(bool seesParameters) {
  seesParameters_ = seesParameters;
  locals_.clear();
  usedInFunction_.clear();
  lastSuffix_.clear();
}

std::string capitalized(std::string_view word) {
  std::string result(word);
  if (!result.empty()) result[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(result[0])));
  return result;
}

}  // namespace cl2cm::cm
