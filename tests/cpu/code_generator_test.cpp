// Each level that this processor has is run. The others are compiled and linked, and reported as skipped.
#include <gmock/gmock.h>
#include <sys/mman.h>

#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

#include "tests/cpu/simd_program.h"

namespace cl2cm::test {
namespace {

using ir::Op;
using ir::Scalar;
using ir::Type;
using ir::Value;
using Bytes = std::vector<uint8_t>;

constexpr std::array kScalars{Scalar::I8, Scalar::I16, Scalar::F16, Scalar::F32, Scalar::I64};

class Level : public testing::TestWithParam<std::string> {
 protected:
  void TearDown() override {
    if (!runsHere(GetParam()))
      GTEST_SKIP() << "this processor lacks " << GetParam() << ", so the code was only compiled";
  }

  Bytes randomBytes(size_t count) {
    Bytes bytes(count);
    for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(random_());
    return bytes;
  }

  std::mt19937 random_{1};
};

// One page between two that fault.
class GuardedPage {
 public:
  static constexpr size_t kSize = 65536;
  GuardedPage()
      : area_(static_cast<uint8_t*>(mmap(nullptr, 3 * kSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    mprotect(begin(), kSize, PROT_READ | PROT_WRITE);
    for (size_t i = 0; i < kSize; ++i) begin()[i] = static_cast<uint8_t>(1 + i + i / 256 * 37);
  }
  ~GuardedPage() { munmap(area_, 3 * kSize); }
  uint8_t* begin() const { return area_ + kSize; }
  uint8_t* end() const { return begin() + kSize; }

 private:
  uint8_t* area_;
};

TEST_P(Level, ShufflesPickTheRightElements) {
  struct Case {
    Type from;
    Type to;
    std::function<int(int, int)> pick;
  };
  const auto shape = [](unsigned rows, unsigned cols) { return Type(Scalar::I8, rows, cols); };
  const std::vector<Case> cases{
      {shape(1, 94), shape(1, 32), [](int, int c) { return 3 * c; }},
      {shape(1, 63), shape(1, 32), [](int, int c) { return 2 * c; }},
      {shape(1, 63), shape(3, 16), [](int r, int c) { return 4 * c + r; }},
      {shape(3, 16), shape(1, 48), [](int, int c) { return c % 3 * 16 + c / 3; }},
      {shape(4, 16), shape(1, 64), [](int, int c) { return c % 4 == 2 ? -1 : c % 4 * 16 + c / 4; }},
      {shape(2, 32), shape(1, 64), [](int, int c) { return c % 2 * 32 + c / 2; }},
      {shape(16, 16), shape(16, 16), [](int r, int c) { return c * 16 + r; }},
      {shape(8, 8), shape(8, 8), [](int r, int c) { return c * 8 + r; }},
      {shape(4, 32), shape(8, 16), [](int r, int c) { return c / 4 * 32 + r * 4 + c % 4; }},
      {shape(1, 34), shape(3, 32), [](int r, int c) { return r + c; }},
      {shape(1, 17), shape(2, 32), [](int r, int c) { return r == 0 ? (c + 1) / 2 : 16 - c / 2; }},
      {shape(5, 1), shape(1, 5), [](int, int c) { return 4 - c; }},
      {shape(3, 7), shape(3, 1), [](int r, int) { return r * 7 + 2; }},
      {shape(3, 11), shape(2, 19), [](int r, int c) { return (r * 7 + c * c) % 33; }},
  };
  constexpr size_t kRoom = 4096;
  for (const Scalar scalar : kScalars) {
    SimdProgram program(2);
    Bytes input = randomBytes(kRoom);
    Bytes output(kRoom * cases.size());
    std::vector<std::vector<int32_t>> patterns;
    for (const Case& each : cases) {
      std::vector<int32_t> pattern;
      for (int i = 0; i < static_cast<int>(each.to.count()); ++i)
        pattern.push_back(each.pick(i / each.to.cols, i % each.to.cols));
      Value* source = program.read(each.from.with(scalar), 0, program.word(0));
      program.write(program.emit(Op::Shuffle, each.to.with(scalar), {source}, ir::ShuffleAttrs{pattern}), 1,
                    program.word(static_cast<int64_t>(kRoom * patterns.size())));
      patterns.push_back(pattern);
    }
    if (!program.run(GetParam(), {input.data(), output.data()})) continue;
    const size_t size = bytesOf(scalar);
    for (size_t c = 0; c < cases.size(); ++c) {
      for (size_t i = 0; i < patterns[c].size(); ++i) {
        if (patterns[c][i] < 0) continue;
        ASSERT_EQ(std::memcmp(&output[c * kRoom + i * size], &input[patterns[c][i] * size], size), 0)
            << "case " << c << ", element " << i << " of " << size << " bytes";
      }
    }
  }
}

// Copies the active elements out of a row that hangs over the end of memory, and then inverts them in place.
// See shuffle_fences.h.
TEST_P(Level, SumsOfBytesAreStretchedAndMoved) {
  constexpr int kBytes = 64;
  constexpr int kCases = 60;
  SimdProgram program(2);
  Bytes input = randomBytes(kBytes + kCases + 1);
  Bytes output(size_t{kBytes} * kCases);
  Bytes expected;
  const Type row(Scalar::I8, 1, kBytes);
  for (int c = 0; c < kCases; ++c) {
    const int repeats = 1 << random_() % 3;
    const int run = 4 << random_() % 5;
    std::vector<int32_t> pattern;
    for (int i = 0, start = 0; i < kBytes; ++i) {
      if (i % run == 0) start = static_cast<int>(random_() % 8 * 8);
      pattern.push_back((start + i % run / repeats) % kBytes);
      expected.push_back(input[c + pattern.back()] + input[c + 1 + pattern.back()]);
    }
    Value* sum =
        program.emit(Op::Add, row, {program.read(row, 0, program.word(c)), program.read(row, 0, program.word(c + 1))});
    program.write(program.emit(Op::Shuffle, row, {sum}, ir::ShuffleAttrs{pattern}), 1,
                  program.word(int64_t{c} * kBytes));
  }
  if (program.run(GetParam(), {input.data(), output.data()})) EXPECT_EQ(output, expected);
}

TEST_P(Level, IdleLanesOfBlocksAndGathersTouchNothing) {
  enum Form { Block, Gather, Tested };
  for (const Scalar scalar : {Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64}) {
    for (const auto& [form, length] :
         {std::pair{Block, 1U}, {Block, 32U}, {Block, 94U}, {Gather, 12U}, {Tested, 16U}}) {
      const Type type(scalar, 1, length);
      const size_t size = bytesOf(scalar);
      SimdProgram p(3);
      Value* mask = p.readMask(type, 1);
      std::vector<uint64_t> ramp;
      for (unsigned i = 0; i < length; ++i) ramp.push_back(i * size);
      Value* offsets = p.function().constant(type.with(Scalar::I32), ramp);
      const ir::AccessAttrs attrs{.maybeContiguous = form == Tested};
      Value* data = form == Block ? p.read(type, 0, p.word(0), mask)
                                  : p.emit(Op::Load, type, {p.buffer(0), offsets, mask}, attrs);
      p.write(data, 2, p.word(0));
      Value* inverted = p.binary(Op::Xor, data, -1);
      if (form == Block) p.write(inverted, 0, p.word(0), mask);
      if (form != Block) p.append(Op::Store, {p.buffer(0), offsets, mask, inverted}, {}, attrs);

      const GuardedPage page;
      for (unsigned inside = 0; inside <= length; ++inside) {
        for (uint8_t* row : {page.end() - inside * size, page.begin() - (length - inside) * size}) {
          const Bytes before(page.begin(), page.end());
          Bytes after = before;
          Bytes active(length);
          Bytes copy(length * size);
          for (size_t i = 0; i < length; ++i) {
            const uint8_t* element = row + i * size;
            active[i] = element >= page.begin() && element < page.end() && (inside % 3 != 1 || random_() % 2 == 0);
          }
          if (!p.run(GetParam(), {row, active.data(), copy.data()})) continue;
          for (size_t i = 0; i < length * size; ++i) {
            if (active[i / size] == 0) continue;
            ASSERT_EQ(copy[i], before[row + i - page.begin()]) << form << " " << length << "x" << size;
            after[row + i - page.begin()] ^= 0xff;
          }
          ASSERT_EQ(std::memcmp(after.data(), page.begin(), after.size()), 0) << form << " " << length << "x" << size;
        }
      }
    }
  }
}

// The table ends where memory does, or well before, and is shorter than the indices' type allows.
void checkTable(const std::string& level, const Type& type, int indexMask, Bytes picks) {
  const int64_t size = bytesOf(type.scalar);
  SimdProgram p(3);
  Value* indices =
      p.binary(Op::And, p.convert(Op::ZExt, p.read(type.with(Scalar::I8), 1, p.word(0)), Scalar::I32), indexMask);
  Value* offsets = p.binary(Op::Mul, p.binary(Op::Add, indices, 1), size);
  p.write(p.emit(Op::Load, type, {p.buffer(0), offsets, p.boolean(true)}), 2, p.word(0));
  const GuardedPage page;
  const int entries = indexMask - 2;
  for (uint8_t* table : {page.begin(), page.end() - (entries + 1) * size}) {
    for (uint8_t& pick : picks) pick = pick % entries & indexMask;
    Bytes out(type.cols * size);
    if (!p.run(level, {table, picks.data(), out.data()})) continue;
    for (int i = 0; i < type.cols; ++i) {
      ASSERT_EQ(std::memcmp(&out[i * size], table + (picks[i] + 1) * size, size), 0)
          << type.cols << " lanes, " << indexMask << " entries of " << size;
    }
  }
}

TEST_P(Level, SmallTablesAreLookedUpWithinTheirPages) {
  for (const Scalar scalar : {Scalar::I8, Scalar::I16, Scalar::I32, Scalar::F32}) {
    for (const auto& [lanes, indexMask] :
         {std::pair{8U, 7}, {32U, 7}, {32U, 31}, {24U, 47}, {32U, 47}, {16U, 111}, {32U, 255}, {64U, 255}})
      checkTable(GetParam(), Type(scalar, 1, lanes), indexMask, randomBytes(lanes));
  }
}

void checkScaledRows(const std::string& level, unsigned count) {
  for (const Scalar scalar : {Scalar::I8, Scalar::I16, Scalar::F32}) {
    const Type type(scalar, 1, count);
    const int64_t size = bytesOf(scalar);
    SimdProgram p(3);
    std::vector<uint64_t> lanes(count);
    std::iota(lanes.begin(), lanes.end(), 0);
    Value* x = p.convert(Op::SToF, p.function().constant(type.with(Scalar::I32), lanes), Scalar::F32);
    Value* scaled = p.binary(Op::FMul, x, p.broadcast(p.read(Scalar::F32, 1, p.word(0)), x->type));
    Value* offsets = p.binary(Op::Mul, p.convert(Op::FToS, scaled, Scalar::I32), size);
    p.write(p.emit(Op::Load, type, {p.buffer(0), offsets, p.boolean(true)}), 2, p.word(0));
    const GuardedPage page;
    for (float step : {0.0F, 0.375F, 1.5F, 2.0625F, 2.125F, 2.5F, -0.5F, -0.75F}) {
      const auto at = [&](unsigned lane) { return static_cast<int>(static_cast<float>(lane) * step) * size; };
      for (uint8_t* row : {page.begin() + 101, page.end() - size - std::max(at(0), at(count - 1))}) {
        Bytes out(count * size);
        if (!p.run(level, {row, &step, out.data()})) continue;
        for (unsigned i = 0; i < count; ++i) ASSERT_EQ(std::memcmp(&out[i * size], row + at(i), size), 0) << step;
      }
    }
  }
}

TEST_P(Level, ScaledRowsAreReadWithinTheirPages) {
  for (const unsigned lanes : {16U, 32U}) checkScaledRows(GetParam(), lanes);
}

template <typename T>
void checkDivision(const std::string& level, bool uniformDivisor) {
  constexpr unsigned kLanes = 16;
  using Limits = std::numeric_limits<T>;
  const Type type(ir::integerOfBytes(sizeof(T)), 1, kLanes);
  SimdProgram p(3);
  Value* a = p.read(type, 0, p.word(0));
  Value* b = uniformDivisor ? p.broadcast(p.read(type.scalar, 1, p.word(0)), type) : p.read(type, 1, p.word(0));
  p.write(p.binary(Limits::is_signed ? Op::SDiv : Op::UDiv, a, b), 2, p.word(0));
  p.write(p.binary(Limits::is_signed ? Op::SRem : Op::URem, a, b), 2, p.word(sizeof(T) * kLanes));
  std::mt19937_64 random(2);
  const auto draw = [&] {
    const std::array<T, 6> corners{0, 1, static_cast<T>(-1), Limits::min(), Limits::max(), Limits::max() - 1};
    return random() % 4 == 0 ? corners[random() % corners.size()]
                             : static_cast<T>(static_cast<T>(random()) >> random() % (8 * sizeof(T)));
  };
  for (int round = 0; round < 2000; ++round) {
    std::array<T, kLanes> x{};
    std::array<T, kLanes> y{};
    std::array<T, size_t{2} * kLanes> out{};
    for (unsigned i = 0; i < kLanes; ++i) {
      y[i] = uniformDivisor && i > 0 ? y[0] : draw();
      // Multiples and their neighbours are where rounding would show.
      x[i] = i % 2 == 0 ? draw() : static_cast<T>(static_cast<uint64_t>(y[i]) * (random() % 999) - i / 2 % 2);
      // Dividends below 2^24 take another path, whose hardest cases are just below that.
      if (sizeof(T) == 4 && round % 2 == 0)
        x[i] = static_cast<T>(i % 2 == 0 ? 0xffffff - random() % 9 : x[i] & 0xffffff);
    }
    if (!p.run(level, {x.data(), y.data(), out.data()})) return;
    for (unsigned i = 0; i < kLanes; ++i) {
      if (y[i] == 0 || (Limits::is_signed && x[i] == Limits::min() && y[i] == static_cast<T>(-1))) continue;
      ASSERT_EQ(out[i], static_cast<T>(x[i] / y[i])) << +x[i] << " / " << +y[i];
      ASSERT_EQ(out[kLanes + i], static_cast<T>(x[i] % y[i])) << +x[i] << " % " << +y[i];
    }
  }
}

TEST_P(Level, DivisionIsExactAndNeverTraps) {
  for (const bool uniform : {false, true}) {
    checkDivision<int8_t>(GetParam(), uniform);
    checkDivision<uint16_t>(GetParam(), uniform);
    checkDivision<int32_t>(GetParam(), uniform);
    checkDivision<uint32_t>(GetParam(), uniform);
    checkDivision<int64_t>(GetParam(), uniform);
    checkDivision<uint64_t>(GetParam(), uniform);
  }
}

TEST_P(Level, FusedMultiplyAddRoundsOnce) {
  SimdProgram p(1);
  Value* x = p.read({Scalar::F32, 1, 8}, 0, p.word(0));
  p.write(p.emit(Op::Fma, x->type, {x, x, p.unary(Op::FNeg, p.unary(Op::Floor, x))}), 0, p.word(0));
  std::vector<float> data(8, 1 + 0x1p-13F);
  if (p.run(GetParam(), {data.data()})) EXPECT_THAT(data, testing::Each(0x1p-12F + 0x1p-26F));
}

// In each round every gang publishes its row, and adds that of the next gang where its own was odd.
TEST_P(Level, ValuesSurviveBarriersInLoops) {
  constexpr int kGangs = 3;
  constexpr int kLanes = 16;
  constexpr int kRounds = 4;
  const Type type(Scalar::I32, 1, kLanes);
  SimdProgram p(1, kGangs);
  Value* gang = p.query(ir::Query::GangId, 0, Scalar::I32);
  Value* own = p.binary(Op::Mul, gang, int64_t{4} * kLanes);
  Value* other = p.binary(Op::Mul, p.binary(Op::URem, p.binary(Op::Add, gang, 1), kGangs), int64_t{4} * kLanes);
  const auto& loop = p.loop({p.word(0), p.read(type, 0, own)}, [&](const ir::Values& params) -> ir::Values {
    p.breakIf(p.binary(Op::Eq, params[0], kRounds), {params[1]});
    Value* isOdd = p.binary(Op::Eq, p.binary(Op::And, params[1], 1), 1);
    p.write(params[1], 0, own);
    p.append(Op::Barrier, {});
    Value* sum = p.select(isOdd, p.binary(Op::Add, params[1], p.read(type, 0, other)), p.binary(Op::Add, params[1], 1));
    p.append(Op::Barrier, {});
    return {p.binary(Op::Add, params[0], 1), sum};
  });
  p.write(loop.result(), 0, own);

  std::vector<int> data(size_t{kGangs} * kLanes);
  for (int& each : data) each = static_cast<int>(random_() % 1000);
  std::vector<int> expected = data;
  for (int round = 0; round < kRounds; ++round) {
    const std::vector<int> old = expected;
    for (size_t i = 0; i < old.size(); ++i) expected[i] += old[i] % 2 == 1 ? old[(i + kLanes) % old.size()] : 1;
  }
  if (p.run(GetParam(), {data.data()})) EXPECT_EQ(data, expected);
}

TEST_P(Level, AtomicsTakeActiveLanesInOrder) {
  const Type type(Scalar::I32, 1, 8);
  for (const ir::Space space : {ir::Space::Global, ir::Space::Local}) {
    SimdProgram p(3);
    Value* offsets = p.function().constant(type, {0, 4, 0, 4, 0, 4, 0, 4});
    Value* old = p.emit(Op::Atomic, type,
                        {p.buffer(0, space), offsets, p.readMask(type, 1), p.integer(type, 5), p.integer(type, 0)},
                        ir::AtomicAttrs{ir::AtomicOp::Add});
    p.write(old, 2, p.word(0));
    std::array counters{100, 200};
    Bytes active{1, 1, 1, 0, 0, 0, 1, 1};
    std::array<int, 8> seen{};
    if (!p.run(GetParam(), {counters.data(), active.data(), seen.data()})) continue;
    EXPECT_THAT(counters, testing::ElementsAre(115, 210));
    EXPECT_THAT(seen, testing::ElementsAre(100, 200, 105, testing::_, testing::_, testing::_, 110, 205));
  }
}

TEST_P(Level, LanesOfOneCounterSeeTheSumsBeforeThem) {
  const Type type(Scalar::I32, 1, 7);
  SimdProgram p(3);
  Value* amounts = p.function().constant(type, {1, 2, 3, 4, 5, 6, 7});
  p.write(p.emit(Op::Atomic, type, {p.buffer(0), p.integer(type, 4), p.readMask(type, 1), amounts, p.integer(type, 0)},
                 ir::AtomicAttrs{ir::AtomicOp::Sub}),
          2, p.word(0));
  std::array counters{100, 200};
  Bytes active{0, 1, 1, 0, 0, 1, 1};
  std::array<int, 7> seen{};
  if (!p.run(GetParam(), {counters.data(), active.data(), seen.data()})) return;
  EXPECT_THAT(counters, testing::ElementsAre(100, 182));
  EXPECT_THAT(seen, testing::ElementsAre(testing::_, 200, 198, testing::_, testing::_, 195, 189));
}

TEST_P(Level, IndicesFromMemoryPickTheirEntries) {
  const Type words(Scalar::I32, 1, 12);
  SimdProgram p(3);
  Value* pairs = p.read(Type(Scalar::I16, 1, 24), 0, p.word(0));
  pairs->def->as<ir::AccessAttrs>().unchanging = true;
  Value* odd = p.shuffle({pairs}, words.with(Scalar::I16), {1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23});
  Value* offsets = p.binary(Op::Add, p.binary(Op::Mul, p.convert(Op::SExt, odd, Scalar::I32), 4), 400);
  p.write(p.emit(Op::Load, words, {p.buffer(1), offsets, p.boolean(true)}), 2, p.word(0));
  std::array<int16_t, 24> indices{};
  for (int16_t& index : indices) index = static_cast<int16_t>(random_() % 200 - 100);
  std::array<int, 200> table{};
  std::iota(table.begin(), table.end(), 900);
  std::array<int, 12> out{};
  if (!p.run(GetParam(), {indices.data(), table.data(), out.data()})) return;
  for (size_t i = 0; i < out.size(); ++i) EXPECT_EQ(out[i], 1000 + indices[2 * i + 1]);
}

TEST_P(Level, ShortsAreGatheredFromBothEndsOfAnArray) {
  const Type words(Scalar::I32, 1, 8);
  SimdProgram p(3);
  Value* offsets = p.binary(Op::Add, p.binary(Op::Mul, p.read(words, 0, p.word(0)), 2), 6);
  p.write(p.emit(Op::Load, words.with(Scalar::I16), {p.buffer(1), offsets, p.boolean(true)}), 2, p.word(0));
  const GuardedPage page;
  std::array<int, 8> indices{-3, -2, 0, GuardedPage::kSize / 2 - 4, -3, 1, 700, -1};
  std::array<uint16_t, 8> out{};
  if (!p.run(GetParam(), {indices.data(), page.begin(), out.data()})) return;
  for (size_t i = 0; i < out.size(); ++i) EXPECT_EQ(out[i], reinterpret_cast<uint16_t*>(page.begin())[indices[i] + 3]);
}

std::vector<std::string> levels() {
  std::vector<std::string> names{"sse2", "sse4", "avx2", "avx512", "neon", "as_avx512"};
  std::erase_if(names, [](const std::string& name) { return !cpu::findMachine(name); });
  return names;
}

INSTANTIATE_TEST_SUITE_P(, Level, testing::ValuesIn(levels()), [](const auto& info) { return info.param; });

}  // namespace
}  // namespace cl2cm::test
