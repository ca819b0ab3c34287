#include "translator/frontend/ast/clang_builtins.h"

#include <numeric>

#include "translator/frontend/ast/function_lowering.h"
#include "translator/frontend/builtin_calls.h"
#include "translator/frontend/wide_integers.h"

namespace cl2cm::frontend {
namespace {

using clang::Expr;
using clang::QualType;
using ir::Op;
using ir::Scalar;
using ir::Value;
using ir::Values;

enum class Kind : uint8_t {
  Constant,
  Hint,
  PassThrough,
  AsOpenCl,
  Count,
  Reverse,
  Rotate,
  Overflow,
  Bytes,
  Load,
  Store,
  Expression
};

// Each of the names, which end in a space, with each of the suffixes.
struct Family {
  Kind kind;
  std::string_view names;
  std::string_view suffixes = " ";
};

constexpr Family kFamilies[] = {
    {Kind::Constant, "inf huge_val nan nans ", " f "},
    {Kind::Constant, "constant_p "},
    {Kind::Hint, "assume unreachable prefetch "},
    {Kind::PassThrough, "expect expect_with_probability unpredictable "},
    {Kind::AsOpenCl,
     "fabs fmin fmax fma sqrt floor ceil trunc rint round copysign fmod remainder fdim ldexp nextafter cbrt hypot pow "
     "exp exp2 exp10 expm1 log log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf "
     "erfc "
     "tgamma ",
     " f "},
    {Kind::AsOpenCl, "abs isnan isinf isfinite isnormal signbit "},
    {Kind::Count, "clz ctz ", " s l ll g "},
    {Kind::Count, "popcount ", " l ll g "},
    {Kind::Count, "parity ffs clrsb ", " l ll "},
    {Kind::Reverse, "bswap ", "16 32 64 "},
    {Kind::Reverse, "bitreverse ", "8 16 32 64 "},
    {Kind::Rotate, "rotateleft rotateright ", "8 16 32 64 "},
    {Kind::Overflow, "add sub mul ", "_overflow "},
    {Kind::Overflow, "sadd uadd ssub usub smul umul ", "_overflow l_overflow "},
    {Kind::Bytes, "memcpy memset ", " _inline "},
    {Kind::Bytes, "memmove "},
    {Kind::Load, "nontemporal_load "},
    {Kind::Store, "nontemporal_store "},
    {Kind::Expression, "shufflevector convertvector "},
};

struct Known {
  Kind kind;
  std::string_view stem;
};

const llvm::StringMap<Known>& knownBuiltins() {
  static const llvm::StringMap<Known> known = [] {
    llvm::StringMap<Known> all;
    for (const Family& family : kFamilies) {
      for (const llvm::StringRef name : llvm::split(llvm::StringRef(family.names).drop_back(), ' ')) {
        for (const llvm::StringRef suffix : llvm::split(llvm::StringRef(family.suffixes).drop_back(), ' ')) {
          all.try_emplace((name + suffix).str(), Known{family.kind, name});
        }
      }
    }
    return all;
  }();
  return known;
}

// Swaps neighbouring groups of `unit` bits, then of twice as many, and so on.
Value* reverse(Emitter& b, Value* x, unsigned unit) {
  for (; unit < ir::bitsOf(x->type.scalar); unit *= 2) {
    const auto mask = static_cast<int64_t>(~uint64_t{0} / ((uint64_t{1} << unit) + 1));
    // Intel's GPU compiler would recognise a reversal of 64 bits in the usual form, and then refuse it.
    if (unit == 1) {
      Value* differs = b.binary(Op::And, b.binary(Op::Xor, x, b.binary(Op::LShr, x, 1)), mask);
      x = b.binary(Op::Xor, x, b.binary(Op::Mul, differs, 3));
      continue;
    }
    x = b.binary(Op::Or, b.binary(Op::Shl, b.binary(Op::And, x, mask), unit),
                 b.binary(Op::And, b.binary(Op::LShr, x, unit), mask));
  }
  return x;
}

// Each counts the whole width for zero.
Value* countZeros(Emitter& b, const Values& halves, bool isLeading) {
  const auto count = [&](Value* x) {
    Value* bits = isLeading ? x : b.binary(Op::And, b.binary(Op::Xor, x, -1), b.binary(Op::Sub, x, 1));
    return b.resize(b.unary(isLeading ? Op::Clz : Op::Popcount, bits), Scalar::I32, false);
  };
  if (halves.size() == 1) return count(halves[0]);
  Value* first = halves[isLeading ? 1 : 0];
  return b.select(b.isNonZero(first), count(first), b.binary(Op::Add, count(halves[isLeading ? 0 : 1]), 64));
}

// Larger copies are loops, which keep their objects in memory.
constexpr int64_t kMaxUnrolledWords = 64;

}  // namespace

void forgetUnsupportedBuiltins(clang::IdentifierTable& identifiers) {
  for (const auto& entry : identifiers) {
    llvm::StringRef name = entry.getKey();
    if (entry.getValue()->getBuiltinID() == 0 || !name.starts_with("_")) continue;
    if (!name.consume_front(kClangPrefix) || !knownBuiltins().contains(name)) entry.getValue()->clearBuiltinID();
  }
}

Values FunctionLowering::callClangBuiltin(const clang::CallExpr& expr, std::string_view name) {
  const auto found = knownBuiltins().find(name);
  if (found == knownBuiltins().end())
    throw Unsupported{"'" + std::string(kClangPrefix) + std::string(name) + "' is not supported"};
  if (Values known = constant(expr); !known.empty()) return known;
  const auto [kind, stem] = found->second;
  switch (kind) {
    case Kind::Hint:
      if (stem == "prefetch") discard(*expr.getArg(0));
      return {};
    case Kind::PassThrough: {
      Values first = value(*expr.getArg(0));
      if (expr.getNumArgs() > 1) discard(*expr.getArg(1));
      return first;
    }
    case Kind::AsOpenCl: return callAsOpenCl(expr, stem);
    case Kind::Count: return {countBits(expr, stem)};
    case Kind::Reverse: return {reverse(b_, scalar(*expr.getArg(0)), stem == "bswap" ? 8 : 1)};
    case Kind::Rotate: {
      const SourceType type = types_.describe(expr.getType());
      Value* x = scalar(*expr.getArg(0));
      Value* count = scalar(*expr.getArg(1));
      if (stem == "rotateright") count = b_.binary(Op::Sub, b_.zero(count->type.scalar), count);
      return emitBuiltin(b_, {"rotate", {{type, {x}}, {type, {count}}}, type});
    }
    case Kind::Overflow:
      return {checkOverflow(expr, stem.ends_with("add") ? Op::Add : stem.ends_with("sub") ? Op::Sub : Op::Mul)};
    case Kind::Bytes: return {moveBytes(expr, stem)};
    case Kind::Load: return read({pointee(*expr.getArg(0))}, expr.getType());
    case Kind::Store: {
      const Values values = value(*expr.getArg(0));
      b_.write(pointee(*expr.getArg(1)), values);
      return {};
    }
    default:
      if (stem == "constant_p") return {b_.zero(Scalar::I32)};
      throw Unsupported{"the argument of '" + std::string(kClangPrefix) + std::string(name) + "' must be a constant"};
  }
}

Values FunctionLowering::callAsOpenCl(const clang::CallExpr& expr, std::string_view name) {
  BuiltinCall builtin{.name = name, .result = types_.describe(expr.getType())};
  for (const Expr* argument : expr.arguments()) {
    // A test of a float needs no doubles.
    const auto* promotion = llvm::dyn_cast<clang::ImplicitCastExpr>(argument);
    if (expr.getType()->isIntegerType() && promotion != nullptr && promotion->getCastKind() == clang::CK_FloatingCast) {
      argument = promotion->getSubExpr();
    }
    builtin.args.push_back({types_.describe(argument->getType()), value(*argument)});
  }
  return emitBuiltin(b_, builtin);
}

Value* FunctionLowering::countBits(const clang::CallExpr& expr, std::string_view name) {
  Values x = value(*expr.getArg(0));
  Value* isNonZero = x.size() == 1 ? b_.isNonZero(x[0]) : isWideNonZero(b_, x);
  if (name == "popcount" || name == "parity") {
    Value* count = b_.zero(Scalar::I32);
    for (Value* half : x)
      count = b_.binary(Op::Add, count, b_.resize(b_.unary(Op::Popcount, half), Scalar::I32, false));
    return name == "parity" ? b_.binary(Op::And, count, 1) : count;
  }
  if (name == "clrsb") {
    Value* sign = b_.binary(Op::AShr, x.back(), ir::bitsOf(x[0]->type.scalar) - 1);
    for (Value*& half : x) half = b_.binary(Op::Xor, half, sign);
    return b_.binary(Op::Sub, countZeros(b_, x, true), 1);
  }
  Value* count = countZeros(b_, x, name == "clz");
  if (name == "ffs") return b_.select(isNonZero, b_.binary(Op::Add, count, 1), b_.zero(Scalar::I32));
  return expr.getNumArgs() > 1 ? b_.select(isNonZero, count, scalar(*expr.getArg(1))) : count;
}

// The operation is exact in twice the width, and overflows if its result does not survive the way to its type and back.
Value* FunctionLowering::checkOverflow(const clang::CallExpr& expr, Op op) {
  const QualType resultType = expr.getArg(2)->getType()->getPointeeType();
  const QualType types[] = {expr.getArg(0)->getType(), expr.getArg(1)->getType(), resultType};
  const auto sizeOver = [&](int64_t bytes) {
    return llvm::any_of(types, [&](QualType type) { return types_.sizeOf(type) > bytes; });
  };
  if (sizeOver(8)) throw Unsupported{"overflow checks on long long are not supported; use long"};
  const QualType exact = sizeOver(4) ? program_.context.LongLongTy : program_.context.LongTy;
  const auto compute = [&](Op each, const Values& x, const Values& y) {
    return x.size() == 1 ? Values{b_.binary(each, x[0], y[0])} : computeWide(b_, each, x, y);
  };
  const Values left = convert(value(*expr.getArg(0)), types[0], exact);
  const Values whole = compute(op, left, convert(value(*expr.getArg(1)), types[1], exact));
  const Values result = convert(whole, exact, resultType);
  b_.write(pointee(*expr.getArg(2)), result);
  return b_.fromTruth(compute(Op::Ne, convert(result, resultType, exact), whole)[0], Scalar::I8);
}

Value* FunctionLowering::moveBytes(const clang::CallExpr& expr, std::string_view name) {
  const Place to = pointee(*expr.getArg(0));
  const std::optional<Place> from = name == "memset" ? std::nullopt : std::optional(pointee(*expr.getArg(1)));
  Value* filler = from ? nullptr : b_.resize(scalar(*expr.getArg(1)), Scalar::I8, false);
  const Values size = constant(*expr.getArg(2));
  Value* bytes = size.empty() ? scalar(*expr.getArg(2)) : size[0];

  // Words are as wide as the size and the types behind the pointers allow.
  int64_t width = bytes->isConstant() ? std::gcd<int64_t>(bytes->asSigned(), 4) : 1;
  for (unsigned i = 0; i < (from ? 2 : 1); ++i) {
    const QualType pointer = expr.getArg(i)->IgnoreParenCasts()->getType();
    const bool isTyped = (pointer->isPointerType() || pointer->isArrayType()) &&
                         !pointer->getPointeeOrArrayElementType()->isIncompleteType();
    width = std::gcd<int64_t>(width,
                              isTyped ? types_.alignmentOf(QualType(pointer->getPointeeOrArrayElementType(), 0)) : 1);
  }
  const Scalar word = ir::integerOfBytes(width);
  if (!from) filler = b_.binary(Op::Mul, b_.resize(filler, word, false), 0x01010101);
  const auto wordAt = [&](Value* offset) { return from ? b_.read(b_.element(*from, offset, 1), word) : filler; };
  const auto constantOf = [&](int64_t number) { return b_.integer(Scalar::I64, number); };

  if (bytes->isConstant() && bytes->bits[0] / width <= kMaxUnrolledWords) {
    Values words;
    for (int64_t at = 0; at < bytes->asSigned(); at += width) words.push_back(wordAt(constantOf(at)));
    b_.write(to, words);
    return b_.addressOf(to);
  }
  Value* goesDown = b_.boolean(false);
  if (name == "memmove") {
    goesDown =
        b_.binary(Op::ULt, b_.bitcast(b_.addressOf(*from), Scalar::I64), b_.bitcast(b_.addressOf(to), Scalar::I64));
  }
  b_.countedLoop(constantOf(0), bytes, constantOf(width), [&](Value* step) {
    Value* offset = b_.select(goesDown, b_.binary(Op::Sub, b_.binary(Op::Sub, bytes, width), step), step);
    Value* moved = wordAt(offset);
    b_.write(b_.element(to, offset, 1), moved);
  });
  return b_.addressOf(to);
}

Values FunctionLowering::shuffleVector(const clang::ShuffleVectorExpr& expr) {
  Values sources = value(*expr.getExpr(0));
  const Values second = value(*expr.getExpr(1));
  Values results;
  if (expr.getNumSubExprs() == 2) {
    const auto mask = static_cast<int64_t>(llvm::PowerOf2Ceil(sources.size()) - 1);
    for (Value* index : second) results.push_back(b_.pick(sources, b_.binary(Op::And, index, mask)));
    return results;
  }
  llvm::append_range(sources, second);
  // An index of -1 leaves the choice open.
  for (unsigned i = 2; i < expr.getNumSubExprs(); ++i) {
    results.push_back(sources[expr.getShuffleMaskIdx(i - 2).getLimitedValue(sources.size() - 1)]);
  }
  return results;
}

}  // namespace cl2cm::frontend
