#include "tests/generator/scope.h"

#include <cstring>

namespace cl2cm::generator {
namespace {

using std::to_string;

int addRegion(Program& program, Region region) {
  program.regions.push_back(std::move(region));
  if (program.regions.back().space == Space::Global || program.regions.back().space == Space::Argument) {
    program.functions[0].parameters.push_back(program.regions.size() - 1);
  }
  return program.regions.size() - 1;
}

int addView(Program& program, View view) {
  program.views.push_back(std::move(view));
  return program.views.size() - 1;
}

// Half of all buffers hold mostly small numbers, which make useful indices, bounds and divisors.
Bytes randomContents(size_t count, Type type, Dice& dice) {
  const bool small = dice.chance(50);
  Bytes bytes(count * type.bytes);
  for (size_t i = 0; i < count; ++i) {
    uint64_t bits = small && dice.chance(90) ? dice.between(0, 9) : dice.next();
    if (type.isFloat()) bits = floatBits(static_cast<float>(dice.between(-400, 400)) / 8);
    std::memcpy(&bytes[i * type.bytes], &bits, type.bytes);
  }
  return bytes;
}

int addBuffer(Program& program, const std::string& name, Type type, unsigned count, Dice& dice) {
  const std::string declaration =
      (name.starts_with("in") ? "__global const " : "__global ") + type.name() + "* " + name;
  const int region = addRegion(program, {Space::Global, declaration, randomContents(count, type, dice)});
  return addView(program, {region, type, name + "[@]", count, 0, type.bytes});
}

void addPlane(Program& program, std::vector<Plane>& planes, const std::string& name, Type type, int channels,
              unsigned pixels, Dice& dice) {
  const int view = addBuffer(program, name, type, pixels * channels, dice);
  planes.push_back({view, channels});
  if (channels == 1) return;
  const std::string lanes = to_string(channels);
  planes.push_back(
      {addView(program, {program.views[view].region, type.withLanes(channels), "vload" + lanes + "(@, " + name + ")",
                         pixels, 0, unsigned(type.bytes * channels), "vstore" + lanes + "($, @, " + name + ")"}),
       1});
}

int addArgument(Program& program, const std::string& name, Type type, int32_t value) {
  Bytes bytes(sizeof value);
  std::memcpy(bytes.data(), &value, sizeof value);
  return addView(program, {addRegion(program, {Space::Argument, type.name() + " " + name, bytes}), type, name});
}

// `name` has an index if there are several records. Returns the view of the whole.
int addRecordViews(Program& program, int region, const std::string& name, unsigned count, std::vector<int>& fields) {
  fields.push_back(addView(program, {region, kUchar, name + ".a", count, 0, kRecordBytes}));
  fields.push_back(addView(program, {region, kInt, name + ".b", count, 4, kRecordBytes}));
  fields.push_back(addView(program, count ? View{region, kShort, name + ".c[1]", count, 10, kRecordBytes}
                                          : View{region, kShort, name + ".c[@]", 3, 8, 2}));
  fields.push_back(addView(program, {region, kUint.withLanes(2), name + ".d", count, 16, kRecordBytes}));
  return addView(program, {region, kUchar, name, count, 0, kRecordBytes});
}

int addTable(Program& program, Dice& dice) {
  const unsigned count = dice.between(3, 17);
  const Bytes values = randomContents(count, kUchar, dice);
  std::string declaration = "__constant uchar table[] = {";
  for (uint8_t value : values) declaration += to_string(value) + ", ";
  return addView(program,
                 {addRegion(program, {Space::Constant, declaration + "}", values}), kUchar, "table[@]", count, 0, 1});
}

int addLocalArray(Program& program, const std::string& name, Type type) {
  const unsigned count = program.localSize[0] * program.localSize[1];
  const std::string declaration = "__local " + type.name() + " " + name + "[" + to_string(count) + "]";
  return addView(program, {addRegion(program, {Space::Local, declaration, Bytes(count * type.bytes)}), type,
                           name + "[@]", count, 0, type.bytes});
}

// Returns the size of the frame.
std::array<size_t, 2> chooseLaunch(Program& program, Dice& dice) {
  using Size = std::array<size_t, 2>;
  Size frame =
      dice.pick<Size>({{1, 1}, {5, 3}, {19, 21}, {32, 8}, {37, 9}, {64, 4}, {70, 18}, {131, 5}, {200, 3}, {333, 1}});
  if (dice.chance(50)) frame[0] += dice.between(0, 9);
  program.globalSize = frame;
  if (dice.chance(program.isVersion2 ? 60 : 35)) {
    program.localSize =
        dice.pick<Size>({{1, 1}, {3, 2}, {7, 1}, {8, 8}, {16, 1}, {16, 4}, {5, 7}, {32, 2}, {48, 1}, {1, 9}, {100, 1}});
    if (program.isVersion2 && dice.chance(30)) return frame;
    for (int d = 0; d < 2; ++d) {
      program.globalSize[d] = (frame[d] + program.localSize[d] - 1) / program.localSize[d] * program.localSize[d];
    }
    // Work-items cannot leave before a barrier.
    frame = program.globalSize;
  } else if (dice.chance(50)) {
    for (int d = 0; d < 2; ++d) program.globalSize[d] += dice.between(0, d ? 2 : 20);
  }
  if (dice.chance(20)) program.globalOffset = {dice.pick<size_t>({1, 3, 64, 250}), dice.pick<size_t>({0, 2})};
  return frame;
}

}  // namespace

Type Dice::integerType() {
  return {chance(50) ? Type::Kind::Signed : Type::Kind::Unsigned, pick<uint8_t>({1, 1, 2, 2, 4, 4, 4, 4, 4, 8})};
}

Type Dice::anyType() { return (chance(12) ? kFloat : integerType()).withLanes(chance(15) ? between(2, 4) : 1); }

int declareVariable(Program& program, const Scope& scope, Type type, const std::string& prefix) {
  const std::string name = prefix + to_string(program.regions.size());
  const int region =
      addRegion(program, {Space::Private, type.name() + " " + name + " = 0", Bytes(4 * type.bytes), scope.function});
  return addView(program, {region, type, name});
}

void declareVariables(Program& program, Scope& scope, Dice& dice) {
  for (int left = dice.between(2, 4); left > 0; --left) {
    const Type type = dice.anyType();
    scope.variables.push_back(declareVariable(program, scope, type, "v"));
    if (type.lanes == 1) continue;
    const View whole = program.views.back();
    const unsigned lane = dice.between(0, type.lanes - 1);
    scope.variables.push_back(
        addView(program, {whole.region, type.withLanes(1), whole.load + "." + "xyzw"[lane], 0, lane * type.bytes}));
  }
  if (dice.chance(35)) {
    const Type type = dice.integerType();
    const unsigned count = dice.pick({2, 3, 4, 9, 40});
    const std::string declaration = type.name() + " array[" + to_string(count) + "] = {0}";
    const int region = addRegion(program, {Space::Private, declaration, Bytes(count * type.bytes), scope.function});
    scope.variables.push_back(addView(program, {region, type, "array[@]", count, 0, type.bytes}));
    if (dice.chance(25))
      scope.variables.push_back(addView(program, {region, kUchar, "((uchar*)array)[@]", count * type.bytes, 0, 1}));
  }
}

Storage declareKernel(Program& program, Scope& scope, Dice& dice) {
  const auto [width, height] = chooseLaunch(program, dice);
  const unsigned pixels = width * height;
  const auto channels = [&] { return dice.pick({1, 1, 1, 2, 3, 4}); };
  Storage storage{};

  const Type twinType = dice.anyType().withLanes(1);
  const int twinChannels = channels();
  for (int i = 0; i < 2; ++i) {
    storage.twins[i] = program.views.size();
    addPlane(program, scope.inputs, "in" + to_string(i), twinType, twinChannels, pixels, dice);
  }
  const Type otherType = dice.integerType();
  addPlane(program, scope.inputs, "in2", otherType, 1, pixels, dice);
  if (otherType.bytes > 1) {
    const View cast{program.views.back().region, kUchar, "((__global const uchar*)in2)[@]",
                    pixels * otherType.bytes,    0,      1};
    scope.inputs.push_back({addView(program, cast), otherType.bytes});
  }
  for (int i = 0; i < 2; ++i)
    addPlane(program, scope.outputs, "out" + to_string(i), dice.integerType(), channels(), pixels, dice);
  storage.checksum = addBuffer(program, "checksum", kUint, pixels, dice);
  storage.totals = addBuffer(program, "totals", dice.pick({kInt, kUint}), 8, dice);

  if (dice.chance(25)) {
    const Region buffer{Space::Global, "__global const Record* records",
                        randomContents(pixels * kRecordBytes, kUchar, dice)};
    std::vector<int> fields;
    storage.records.push_back(addRecordViews(program, addRegion(program, buffer), "records[@]", pixels, fields));
    for (int field : fields) scope.inputs.push_back({field, 1});
    for (const std::string name : {"first", "second"}) {
      const int region = addRegion(program, {Space::Private, "Record " + name + " = {0}", Bytes(kRecordBytes)});
      storage.privateRecords.push_back(addRecordViews(program, region, name, 0, scope.variables));
      storage.records.push_back(storage.privateRecords.back());
    }
  }

  storage.width = addArgument(program, "w", kInt, width);
  storage.height = addArgument(program, "h", kInt, height);
  scope.uniform = {
      storage.width, storage.height, addArgument(program, "n", kInt, dice.between(0, 5)),
      addArgument(program, "k", dice.pick({kInt, kUint}), dice.pick({-3, -1, 0, 1, 2, 250, INT32_MAX - 40})),
      addTable(program, dice)};
  const Type coordinate = dice.pick({kInt, kInt, kInt, kInt, kInt, kUint, kUlong, kShort, kUshort});
  storage.x = declareVariable(program, scope, coordinate, "x");
  storage.y = declareVariable(program, scope, coordinate, "y");
  scope.readable = {storage.x, storage.y};
  if (program.localSize[0]) {
    storage.tile = addLocalArray(program, "tile", dice.anyType().withLanes(1));
    storage.tally = addLocalArray(program, "tally", kInt);
  }
  declareVariables(program, scope, dice);
  return storage;
}

}  // namespace cl2cm::generator
