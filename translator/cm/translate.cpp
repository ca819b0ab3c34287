#include "translator/cm/translate.h"

#include <algorithm>

#include "translator/cm/printing/any_width.h"
#include "translator/cm/printing/function_printer.h"
#include "translator/cm/printing/restore_calls.h"
#include "translator/cm/report/remarks.h"

namespace cl2cm::cm {
namespace {

// The contract's first line in words.
std::string describe(const passes::SimdKernel& simd, const CmContract& contract) {
  const analysis::GangShape gang = simd.plan.gang;
  const std::string items =
      gang.rows == 1 ? fmt::format("a row of {}", gang.cols) : fmt::format("a tile of {} x {}", gang.cols, gang.rows);
  const std::string space = contract.lanes != 0 ? "one group per work-group, of as many threads as that takes"
                            : simd.plan.grouped
                                ? fmt::format("one group of {} per work-group", contract.threadsPerGroup)
                                : "one group of 1 per unit, rounded up";
  return fmt::format("{}: each thread runs {} work-items. Thread space: {}.", simd.signature().name, items, space);
}

KernelSummary summarize(const LoweredKernel& kernel) {
  KernelSummary summary{.signature = kernel.simd.signature(),
                        .files = kernel.simd.module.files,
                        .gang = kernel.simd.plan.gang,
                        .lockStep = kernel.lockStep,
                        .device = kernel.simd.options.device,
                        .peakBytes = kernel.peakBytes};
  describeAccesses(kernel, summary);
  return summary;
}

void addKernel(CmFile& file, const LoweredKernel& kernel, const std::string& name, KernelSummary& summary) {
  file.names.startKernel();
  KernelContext context{kernel, file, Interface(kernel, file.names), {}};
  std::optional<Definition> edge;
  for (const ir::Function* function : kernel.functions) {
    ir::walk(*function->body, [&](const ir::Instruction& in) {
      if (in.op == ir::Op::Query)
        summary.dimensions = std::max(summary.dimensions, in.as<ir::QueryAttrs>().dimension + 1);
    });
    auto [definition, callee] = FunctionPrinter(context, *function).print();
    if (function == &kernel.simd.entry()) {
      definition.name = name;
      file.addKernel(std::move(definition), edge);
    } else if (function->role == ir::Role::Edge) {
      callee.name = definition.name = file.names.function(name + "_edge");
      definition.comments = {
          "The same under masks, for threads at an edge and for rows that block messages cannot reach."};
      edge = std::move(definition);
    } else {
      callee.name = file.addFunction(printedName(*function), std::move(definition));
    }
    context.callees[function->name] = std::move(callee);
  }
  summary.contract = context.interface.contract(name);
}

}  // namespace

Translation translate(std::vector<LoweredKernel> lowered, const TranslateOptions& options) {
  CmFile file(options);
  std::vector<std::string> names;
  for (const LoweredKernel& kernel : lowered) names.push_back(file.names.global(kernel.simd.signature().name));
  Translation translation;
  for (LoweredKernel& kernel : lowered) {
    translation.kernels.push_back(summarize(kernel));
    restoreCalls(kernel);
  }
  generalizeWidths(lowered);

  Writer writer;
  for (size_t i = 0; i < lowered.size(); ++i) {
    addKernel(file, lowered[i], names[i], translation.kernels[i]);
    const CmContract& contract = translation.kernels[i].contract;
    writer.comment(describe(lowered[i].simd, contract));
    writer.verbatim(formatCmContract(contract) + "\n");
  }
  file.write(writer);
  for (const KernelSummary& kernel : translation.kernels) writer.verbatim(formatCmTables(kernel.contract));
  translation.text = writer.text();
  translation.origins = writer.origins();
  return translation;
}

}  // namespace cl2cm::cm
