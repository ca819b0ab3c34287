// The words and the order of fields that the printer and the parser share. `io` reads or writes each field, so that one
// list serves both directions. `fields` are always there; a `named` one is left out where it has its default.
#pragma once

#include <array>
#include <concepts>
#include <string_view>

#include "translator/ir/ir.h"

namespace cl2cm::ir::format {

template <typename Enum>
struct Word {
  Enum value;
  std::string_view text;
};

template <typename Enum, size_t N>
constexpr std::array<Word<Enum>, N> words(const Word<Enum> (&&list)[N]) {
  return std::to_array(list);
}

constexpr auto wordsOf(Scalar) {
  using enum Scalar;
  return words<Scalar>({{Bool, "bool"},
                        {I8, "i8"},
                        {I16, "i16"},
                        {I32, "i32"},
                        {I64, "i64"},
                        {F16, "f16"},
                        {F32, "f32"},
                        {F64, "f64"},
                        {PrivatePointer, "private*"},
                        {GlobalPointer, "global*"},
                        {ConstantPointer, "constant*"},
                        {LocalPointer, "local*"},
                        {GenericPointer, "generic*"}});
}

constexpr auto wordsOf(Space) {
  using enum Space;
  return words<Space>(
      {{Private, "private"}, {Global, "global"}, {Constant, "constant"}, {Local, "local"}, {Generic, "generic"}});
}

constexpr auto wordsOf(ImageField) {
  using enum ImageField;
  return words<ImageField>({{Width, "width"},
                            {Height, "height"},
                            {Depth, "depth"},
                            {RowPitch, "rowpitch"},
                            {SlicePitch, "slicepitch"},
                            {Data, "data"},
                            {ChannelOrder, "order"},
                            {ChannelType, "type"}});
}

constexpr auto wordsOf(Query) {
  using enum Query;
  return words<Query>({{GlobalSize, "globalsize"},
                       {GlobalOffset, "globaloffset"},
                       {WorkDim, "workdim"},
                       {UnitId, "unit"},
                       {GangId, "gang"},
                       {Lane, "lane"},
                       {GlobalId, "globalid"},
                       {LocalId, "localid"},
                       {GroupId, "groupid"},
                       {LocalSize, "localsize"},
                       {NumGroups, "groups"},
                       {SubGroupId, "subgroupid"},
                       {SubGroupLocalId, "subgrouplocalid"},
                       {SubGroupSize, "subgroupsize"},
                       {MaxSubGroupSize, "maxsubgroupsize"},
                       {NumSubGroups, "subgroups"},
                       {EnqueuedLocalSize, "enqueuedlocalsize"}});
}

constexpr auto wordsOf(Placement::Kind) {
  using enum Placement::Kind;
  return words<Placement::Kind>(
      {{Buffer, "buffer"}, {Table, "table"}, {Scratch, "scratch"}, {Slm, "slm"}, {Registers, "registers"}});
}

constexpr auto wordsOf(AtomicOp) {
  using enum AtomicOp;
  return words<AtomicOp>({{Add, "add"},
                          {Sub, "sub"},
                          {Exchange, "exchange"},
                          {CompareExchange, "compareexchange"},
                          {SMin, "smin"},
                          {SMax, "smax"},
                          {UMin, "umin"},
                          {UMax, "umax"},
                          {And, "and"},
                          {Or, "or"},
                          {Xor, "xor"}});
}

constexpr auto wordsOf(Op) {
  return words<Op>({
#define CL2CM_OP(name, spelling, operands, attributes, traits) {Op::name, spelling},
#include "translator/ir/ops.def"
#undef CL2CM_OP
  });
}

constexpr auto wordsOf(Unrolling) {
  using enum Unrolling;
  return words<Unrolling>({{IfItPays, "ifitpays"}, {Wanted, "wanted"}, {Never, "never"}});
}

constexpr auto wordsOf(Divergence) {
  using enum Divergence;
  return words<Divergence>({{Masked, "masked"}, {OneAtATime, "oneatatime"}, {Compacted, "compacted"}});
}

constexpr auto wordsOf(ViewAttrs::Unit) {
  using enum ViewAttrs::Unit;
  return words<ViewAttrs::Unit>({{ImagePitch, "image"}, {Argument, "arg"}, {GlobalSize, "globalsize"}});
}

constexpr auto wordsOf(PreconditionAttrs::Meaning) {
  using enum PreconditionAttrs::Meaning;
  return words<PreconditionAttrs::Meaning>({{NoEdge, "noedge"}, {BlocksFit, "blocksfit"}});
}

constexpr auto wordsOf(OwordForm) {
  using enum OwordForm;
  return words<OwordForm>(
      {{Unaligned, "unaligned"}, {DwordAligned, "dwordaligned"}, {Aligned, "aligned"}, {Partial, "partial"}});
}

constexpr auto wordsOf(WindowAttrs::Outside) {
  using enum WindowAttrs::Outside;
  return words<WindowAttrs::Outside>({{Memory, "memory"}, {Repeated, "repeated"}, {Zero, "zero"}});
}

constexpr auto wordsOf(GatherAttrs::Way) {
  using enum GatherAttrs::Way;
  return words<GatherAttrs::Way>({{Table, "table"}, {WideTable, "widetable"}, {Window, "window"}, {Shorts, "shorts"}});
}

constexpr auto wordsOf(Stage) {
  using enum Stage;
  return words<Stage>({{WorkItem, "workitem"}, {Simd, "simd"}, {Lowered, "lowered"}});
}

constexpr auto wordsOf(Role) {
  using enum Role;
  return words<Role>({{Plain, "plain"},
                      {InteriorTest, "test"},
                      {Edge, "edge"},
                      {ThreadStart, "threadstart"},
                      {ThreadEnd, "threadend"}});
}

template <typename T>
concept Spelled = requires(T value) { wordsOf(value); };

template <typename T, typename Plain>
concept Is = std::same_as<std::remove_const_t<T>, Plain>;

void describe(auto&, Is<NoAttrs> auto&) {}
void describe(auto& io, Is<WrapAttrs> auto& a) { io.named("nsw", a.noSignedWrap); }
void describe(auto& io, Is<ShiftAttrs> auto& a) { io.named("divisor", a.divisor); }
void describe(auto& io, Is<BufferAttrs> auto& a) { io.fields(a.argument); }
void describe(auto& io, Is<ImageAttrs> auto& a) { io.fields(a.field); }
void describe(auto& io, Is<GlobalAttrs> auto& a) { io.fields(a.symbol); }
void describe(auto& io, Is<FenceAttrs> auto& a) {
  io.named("localonly", a.localOnly);
  io.named("pause", a.isPause);
}
void describe(auto& io, Is<ReduceAttrs> auto& a) { io.fields(a.combiner); }
void describe(auto& io, Is<IfAttrs> auto& a) {
  io.named("interior", a.interiorTest);
  io.named("runs", a.divergence);
  io.named("wakes", a.wakesLanes);
}
void describe(auto& io, Is<LoopAttrs> auto& a) {
  io.named("unroll", a.unrolling);
  io.named("runs", a.divergence);
  io.named("alongrounds", a.lanesAlongRounds);
  io.named("pauses", a.roundsPerPause);
}
void describe(auto& io, Is<PreconditionAttrs> auto& a) { io.fields(a.meaning); }
void describe(auto& io, Is<ShuffleAttrs> auto& a) { io.fields(a.pattern); }
void describe(auto& io, Is<PartName> auto& part) { io.fields(part.offset, part.name); }

void describe(auto& io, Is<BoundAttrs> auto& a) {
  io.fields(a.maximum);
  io.named("multipleof", a.multipleOf, 1);
}

void describe(auto& io, Is<FloatAttrs> auto& a) {
  io.named("relaxed", a.relaxed);
  io.named("correctlyrounded", a.correctlyRounded);
}

void describe(auto& io, Is<ArgAttrs> auto& a) {
  io.fields(a.argument);
  io.named("offset", a.offset);
}

void describe(auto& io, Is<QueryAttrs> auto& a) {
  io.fields(a.what);
  io.named("dimension", a.dimension);
  io.named("maximum", a.maximum, INT64_MAX);
}

void describe(auto& io, Is<Placement> auto& place) {
  io.fields(place.kind, place.size);
  io.named("offset", place.offset);
  io.named("of", place.element, Scalar::I8);
  io.named("row", place.rowElements);
}

void describe(auto& io, Is<VariableAttrs> auto& a) {
  io.fields(a.bytes);
  io.named("align", a.alignment, 1);
  io.named("laidout", a.laidOut);
  io.named("parts", a.parts);
  io.named("in", a.placement);
}

void describe(auto& io, Is<AccessAttrs> auto& a) {
  io.named("volatile", a.isVolatile);
  io.named("image", a.isImage);
  io.named("unchanging", a.unchanging);
  io.named("maybecontiguous", a.maybeContiguous);
  io.named("compact", a.compact);
}

void describe(auto& io, Is<AtomicAttrs> auto& a) {
  io.fields(a.operation, a.access);
  io.named("unused", a.resultUnused);
}

void describe(auto& io, Is<CallAttrs> auto& a) {
  io.fields(a.callee);
  io.named("pure", a.pure);
}

void describe(auto& io, Is<ViewAttrs> auto& a) {
  io.named("of", a.argument, UINT32_MAX);
  io.named("pitch", a.scale);
  io.fields(a.unit, a.unitIndex, a.access);
  io.named("offset", a.unitOffset);
}

void describe(auto& io, Is<WindowAttrs> auto& a) {
  io.fields(a.outside, a.channels, a.access);
  io.named("view", a.view);
}

void describe(auto& io, Is<SaturateAttrs> auto& a) {
  io.named("signed", a.toSigned);
  io.named("rounds", a.rounds);
}

void describe(auto& io, Is<SampleAttrs> auto& a) { io.fields(a.argument, a.pixelBytes, a.addressing, a.byte); }
void describe(auto& io, Is<OwordAttrs> auto& a) { io.fields(a.form, a.access); }
void describe(auto& io, Is<PlaneAttrs> auto& a) { io.fields(a.rows, a.access); }

void describe(auto& io, Is<GatherAttrs> auto& a) {
  io.fields(a.way, a.access);
  io.named("from", a.tableStart);
  io.named("bytes", a.tableBytes);
}

void describe(auto& io, Is<Location> auto& at) { io.fields(at.file, at.line, at.column); }
void describe(auto& io, Is<StoredAddress> auto& address) { io.fields(address.offset, address.symbol); }
void describe(auto& io, Is<Comment> auto& comment) { io.fields(comment.location, comment.text); }
void describe(auto& io, Is<NamedNumber> auto& n) { io.fields(n.location, n.name, n.scalar, n.bits); }
void describe(auto& io, Is<PrintfFormat> auto& format) { io.fields(format.text); }

void describe(auto& io, Is<ArgInfo> auto& arg) {
  io.fields(arg.name, arg.typeName, arg.canonicalTypeName, arg.kind, arg.size, arg.typeQualifiers, arg.access,
            arg.imageType, arg.written, arg.boundsLoop);
  io.named("variables", arg.holdsVariables);
}

void describe(auto& io, Is<KernelSignature> auto& kernel) {
  io.fields(kernel.name, kernel.attributes, kernel.requiredLocalSize[0], kernel.requiredLocalSize[1],
            kernel.requiredLocalSize[2], kernel.localBytes, kernel.privateBytes, kernel.observesGroup,
            kernel.usesDoubles, kernel.usesPrintf, kernel.args, kernel.printfFormats);
  io.named("followspointers", kernel.followsPointers);
  io.named("partialgroups", kernel.takesPartialGroups);
}

void describe(auto& io, Is<GlobalVariable> auto& global) {
  io.fields(global.name, global.space, global.size);
  io.named("named", global.sourceName);
  io.named("align", global.alignment, 1);
  io.named("of", global.element, Scalar::I8);
  io.named("internal", global.internal);
  io.named("bytes", global.bytes);
  io.named("in", global.placement);
  io.named("addresses", global.addresses);
}

void describe(auto& io, Is<Function> auto& function) {
  io.fields(function.name);
  io.named("named", function.sourceName);
  io.named("internal", function.internal);
  io.named("stage", function.stage);
  io.named("role", function.role);
}

// Bytes are written as a string, and any other vector as a list in brackets.
template <typename T>
concept Text = std::same_as<T, std::string> || std::same_as<T, std::vector<uint8_t>>;

}  // namespace cl2cm::ir::format
