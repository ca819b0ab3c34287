// The structures that a file's buffers hold. CM reaches a buffer by offsets, so each becomes a set of named ones.
#pragma once

#include "common/contract/kernel_signature.h"
#include "translator/cm/lowering/lowering.h"
#include "translator/cm/printing/names.h"
#include "translator/cm/printing/writer.h"

namespace cl2cm::cm {

class Records {
 public:
  // The same offset with the names of the field and of the structure's size, where its numbers are still those.
  Expression named(Expression offset, const FieldAccess& access, Names& names);
  void write(Writer& writer) const;

 private:
  struct Member {
    ElementField field;
    std::string name;
    bool isListed;  // an element of an array of structures only once it is used
  };
  struct Record {
    std::string sourceName;
    std::string name;
    uint32_t size;
    std::vector<Member> members;
  };

  Record& recordOf(const ArgInfo& argument, Names& names);

  std::vector<Record> records_;
};

}  // namespace cl2cm::cm
