#include "translator/cm/translate.h"

#include <fmt/format.h>

#include <algorithm>

#include "translator/cm/format.h"
#include "translator/cm/function_printer.h"
#include "translator/cm/remarks.h"

namespace cl2cm::cm {
namespace {

std::string definition(const PrintedFunction& function) {
  return fmt::format("\n{}{} {{\n{}}}\n", function.comment, function.signature, function.body);
}

// A built-in's name in the IR goes on with its types.
std::string nameOf(const ir::Function& function) {
  return function.sourceName.empty() ? "cl_" + function.name.substr(0, function.name.find('.')) : function.sourceName;
}

// The contract's first lines in words.
std::string describe(const passes::SimdKernel& simd) {
  const std::string gang = simd.plan.gang.rows == 1
                               ? fmt::format("a row of {}", simd.plan.gang.cols)
                               : fmt::format("a tile of {} x {}", simd.plan.gang.cols, simd.plan.gang.rows);
  const std::string space = simd.plan.grouped ? fmt::format("one group of {} per work-group", simd.plan.gangsPerUnit())
                                              : "one group of 1 per unit, rounded up";
  return asComment(
      fmt::format("{}: each thread runs {} work-items. Thread space: {}.", simd.signature().name, gang, space));
}

class FileAssembler {
 public:
  explicit FileAssembler(bool flushesDenormals) { file_.flushesDenormals = flushesDenormals; }

  void reserve(const passes::SimdKernel& simd) { kernelNames_.push_back(file_.names.global(simd.signature().name)); }

  KernelSummary add(passes::SimdKernel simd) {
    const std::string name = kernelNames_[added_++];
    const LoweredKernel kernel = lowerForCm(std::move(simd));
    file_.names.startKernel();
    KernelContext context{kernel, file_, Interface(kernel, file_.names), {}};
    KernelSummary summary{.signature = kernel.simd.signature(),
                          .files = kernel.simd.module.files,
                          .remarks = kernel.simd.remarks,
                          .gangCols = kernel.simd.plan.gang.cols,
                          .gangRows = kernel.simd.plan.gang.rows,
                          .device = kernel.simd.options.device};

    std::string edges;
    for (const ir::Function* function : kernel.functions) {
      const bool isEntry = function == &kernel.simd.entry();
      const bool isEdge = function->role == ir::Role::Edge;
      const std::string wanted = isEdge ? name + "_edge" : nameOf(*function);
      PrintedFunction printed =
          FunctionPrinter(context, *function).print(isEntry ? name : file_.names.function(wanted));
      summary.peakBytes = std::max(summary.peakBytes, printed.peakBytes);
      if (isEdge) {
        printed.comment =
            "// The same under masks, for threads at an edge and for rows that block messages cannot reach.\n";
        functions_ += "\n" + printed.signature + ";\n";
      }
      (isEdge ? edges : functions_) += definition(printed);
      context.printed[function->name] = std::move(printed);
    }
    functions_ += edges;

    summary.contract = context.interface.contract(name);
    contracts_ += describe(kernel.simd) + formatCmContract(summary.contract) + "\n";
    tables_ += formatCmTables(summary.contract);
    addRemarks(kernel, summary.remarks);
    return summary;
  }

  std::string text() const {
    std::string code = "#include <cm/cm.h>\n";
    const std::string arrays = file_.laneArray() + file_.arrays;
    if (!arrays.empty()) code += "\n" + arrays;
    const std::string helpers = file_.helpers.declarations();
    if (!helpers.empty()) code += "\n// Defined at the end of the file.\n" + helpers;
    return contracts_ + format(code + functions_ + file_.helpers.definitions()) + tables_;
  }

 private:
  SourceFile file_;
  std::vector<std::string> kernelNames_;
  size_t added_ = 0;
  std::string contracts_;
  std::string functions_;
  std::string tables_;
};

}  // namespace

Translation translate(std::vector<passes::SimdKernel> kernels, bool flushesDenormals) {
  FileAssembler assembler(flushesDenormals);
  for (const passes::SimdKernel& kernel : kernels) assembler.reserve(kernel);
  Translation translation;
  for (passes::SimdKernel& kernel : kernels) translation.kernels.push_back(assembler.add(std::move(kernel)));
  translation.text = assembler.text();
  return translation;
}

}  // namespace cl2cm::cm
