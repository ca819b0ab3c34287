// What the printer and the parser share.
#pragma once

#include <array>
#include <string_view>

namespace cl2cm::ir::format {

inline constexpr std::array<std::string_view, 7> kScalars{"bool", "i8", "i16", "i32", "i64", "f32", "f64"};
inline constexpr std::array<std::string_view, 4> kSpaces{"private", "global", "constant", "local"};
// In the order of their bits.
inline constexpr std::array<std::string_view, 11> kFlags{"nsw",    "volatile",   "pure",     "maybecontiguous",
                                                         "unroll", "nounroll",   "interior", "relaxed",
                                                         "image",  "unchanging", "laidout"};

// `io` reads or writes each field, so that one list serves both directions.
template <typename Io, typename Signature>
void signatureFields(Io& io, Signature& kernel) {
  io.fields(kernel.name, kernel.attributes, kernel.requiredLocalSize[0], kernel.requiredLocalSize[1],
            kernel.requiredLocalSize[2], kernel.localBytes, kernel.privateBytes, kernel.observesGroup,
            kernel.usesDoubles, kernel.usesPrintf);
  io.list(kernel.args, [&](auto& arg) {
    io.fields(arg.name, arg.typeName, arg.canonicalTypeName, arg.kind, arg.size, arg.typeQualifiers, arg.access,
              arg.imageType, arg.written, arg.boundsLoop);
  });
  io.list(kernel.printfFormats, [&](auto& printfFormat) { io.fields(printfFormat.text); });
}

template <typename Io, typename Global>
void globalFields(Io& io, Global& global) {
  io.fields(global.name, global.sourceName, global.space, global.size, global.alignment, global.element,
            global.internal, global.bytes);
}

}  // namespace cl2cm::ir::format
