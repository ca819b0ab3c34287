#pragma once

#include "translator/cm/lowered.h"
#include "translator/cm/printing/names.h"
#include "translator/cm/printing/records.h"
#include "translator/cm/printing/writer.h"
#include "translator/cm/translate.h"

namespace cl2cm::cm {

// The definitions of one CM file, which its kernels share.
class CmFile {
 public:
  explicit CmFile(const TranslateOptions& wanted) : options(wanted) {}

  // These three give the name of the definition, or that of an equal one that the file has already.
  std::string addNumber(const std::string& wantedName, Expression value);
  std::string addArray(const std::string& wantedName, CType type, Expressions elements);
  std::string addFunction(const std::string& wantedName, Definition function);
  // The edge function, if any, follows its kernel.
  void addKernel(Definition kernel, std::optional<Definition> edge);

  // Whether the kernel can be started in several thread spaces.
  bool splitsRange(const LoweredKernel& kernel) const;
  void write(Writer& writer) const;

  const TranslateOptions options;
  Names names;
  Records records;

 private:
  struct Number {
    std::string wantedName;
    std::string name;
    Expression value;
  };
  struct Array {
    std::string name;
    CType type;
    Expressions elements;
  };
  struct Entry {
    std::string wantedName;  // of a function that kernels may share
    Definition function;
    bool isPrototype = false;
  };

  std::vector<Number> numbers_;
  std::vector<Array> arrays_;
  std::vector<Entry> entries_;
};

}  // namespace cl2cm::cm
