#include "translator/cm/printing/any_width.h"

#include <algorithm>
#include <map>
#include <set>

#include "translator/analysis/structure.h"
#include "translator/cm/printing/syntax.h"

namespace cl2cm::cm {
namespace {

using ir::Op;

// Copies of a function can be one only where the same parameters have lanes.
std::string keyOf(const ir::Function& function) {
  std::string key = printedName(function);
  for (const auto& param : function.body->params) key += param->type.isScalar() ? " scalar" : " lanes";
  return key;
}

// All the values that have lanes.
ir::Values widenedIn(const ir::Function& function) {
  ir::Values values = function.body->paramValues();
  ir::walk(*function.body, [&](const ir::Instruction& in) {
    for (const ir::Values& more : {in.operands, in.resultValues()})
      values.insert(values.end(), more.begin(), more.end());
    for (const auto& block : in.blocks) std::ranges::copy(block->paramValues(), std::back_inserter(values));
  });
  std::erase_if(values, [](const ir::Value* value) { return value->type.isScalar(); });
  return values;
}

bool hasLanes(const std::unique_ptr<ir::Value>& value) { return !value->type.isScalar(); }

bool worksLaneByLane(const ir::Module& module, const ir::Function& function) {
  const ir::Values values = widenedIn(function);
  const auto differs = [&](const ir::Value* value) {
    return value->type != values[0]->type.with(value->type.scalar) || (value->isConstant() && !value->isSplat());
  };
  const auto countsLanes = [&](const ir::Instruction& in) {
    if (in.op != Op::Call)
      return !ir::hasTrait(in.op, ir::kElementwise | ir::kControl) && in.op != Op::Broadcast && in.op != Op::Any &&
             in.op != Op::All;
    const ir::Values inCallee = widenedIn(*module.findFunction(in.as<ir::CallAttrs>().callee));
    return !inCallee.empty() && inCallee[0]->type.count() != kAnyWidth;
  };
  return std::ranges::any_of(function.body->params, hasLanes) && std::ranges::none_of(values, differs) &&
         !analysis::contains(*function.body, countsLanes);
}

}  // namespace

// A built-in's name in the IR goes on with its types.
std::string printedName(const ir::Function& function) {
  return function.isLibrary() ? "cl_" + function.name.substr(0, function.name.find('.')) : function.sourceName;
}

void generalizeWidths(std::vector<LoweredKernel>& kernels) {
  std::map<std::string, std::set<std::string>> shapes;
  for (const LoweredKernel& kernel : kernels) {
    for (const ir::Function* function : kernel.functions) {
      const auto lanes = std::ranges::find_if(function->body->params, hasLanes);
      if (lanes != function->body->params.end()) shapes[keyOf(*function)].insert(spell(CType::Int, (*lanes)->type));
    }
  }
  for (LoweredKernel& kernel : kernels) {
    for (ir::Function* function : kernel.functions) {
      if (shapes[keyOf(*function)].size() < 2 || !worksLaneByLane(kernel.simd.module, *function)) continue;
      for (ir::Value* value : widenedIn(*function)) value->type = {value->type.scalar, 1, kAnyWidth};
      for (ir::Type& type : function->resultTypes) type = {type.scalar, 1, type.isScalar() ? 1 : kAnyWidth};
    }
  }
}

}  // namespace cl2cm::cm
