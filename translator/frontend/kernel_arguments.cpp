#include "translator/frontend/kernel_arguments.h"

#include <CL/cl.h>

namespace cl2cm::frontend {

ArgKind kindOfPointer(ir::Space space) {
  if (space == ir::Space::Local) return ArgKind::LocalBuffer;
  return space == ir::Space::Constant ? ArgKind::ConstantBuffer : ArgKind::GlobalBuffer;
}

uint32_t imageTypeOf(std::string_view name) {
  if (name == "image1d") return CL_MEM_OBJECT_IMAGE1D;
  if (name == "image1d_array") return CL_MEM_OBJECT_IMAGE1D_ARRAY;
  if (name == "image1d_buffer") return CL_MEM_OBJECT_IMAGE1D_BUFFER;
  if (name == "image2d") return CL_MEM_OBJECT_IMAGE2D;
  if (name == "image2d_array") return CL_MEM_OBJECT_IMAGE2D_ARRAY;
  return name == "image3d" ? CL_MEM_OBJECT_IMAGE3D : 0;
}

ir::Values emitArgument(Emitter& b, const ArgInfo& arg, uint32_t index, const std::vector<Leaf>& leaves,
                        const Place& copy, const std::map<int64_t, std::string>& parts) {
  if (arg.kind == ArgKind::Image) return {b.integer(ir::Scalar::I32, index)};
  const bool isPointer = arg.kind != ArgKind::Value && arg.kind != ArgKind::Sampler;
  ir::Values values;
  for (const Leaf& leaf : leaves) {
    values.push_back(
        isPointer ? b.emit(ir::Op::Buffer, leaf.scalar, {}, ir::BufferAttrs{index})
                  : b.emit(ir::Op::Arg, leaf.scalar, {}, ir::ArgAttrs{index, static_cast<uint32_t>(leaf.offset)}));
    values.back()->name = parts.contains(leaf.offset) ? arg.name + "." + parts.at(leaf.offset) : arg.name;
    if (copy.base != nullptr) b.write(copy.at(leaf.offset), values.back());
  }
  return copy.base != nullptr ? ir::Values{copy.base} : values;
}

}  // namespace cl2cm::frontend
