// A generated kernel with its launch, as a tree that can be printed, evaluated and shrunk.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "tests/generator/value.h"

namespace cl2cm::generator {

using Bytes = std::vector<uint8_t>;

enum class Space : uint8_t { Private, Local, Global, Constant, Argument };

// A variable, an array or a buffer.
struct Region {
  Space space;
  std::string declaration;
  Bytes initial;
  int function = 0;  // the owner of a private region
};

// A typed way into a region: itself, a field, a component or a cast pointer.
struct View {
  int region;
  Type type;
  std::string load;    // "@" stands for the index
  unsigned count = 0;  // 0 without an index
  unsigned offset = 0;
  unsigned stride = 0;
  std::string store;  // "$" stands for the value; empty for a plain assignment

  // A vector's components have none, nor has what vload reads.
  bool hasAddress() const { return store.empty() && !(load.starts_with('v') && load.find('.') != std::string::npos); }
};

enum class Id : uint8_t { Global, Local, Group, GlobalSize, LocalSize, GroupCount, GlobalOffset };

struct Expr {
  enum class Kind : uint8_t {
    Constant,     // `number` in every lane
    Id,           // Id `target` of dimension `number`
    Load,         // from view `target`; operands: the index, if it takes one
    PickedLoad,   // through a pointer to view `target` or view `number`; operands: index, condition
    Operation,    // operations()[target]
    Convert,      // saturating if `number` is set
    Build,        // a vector of the operands
    Component,    // lane `number`
    Conditional,  // ?:; with `number` set it picks between generic pointers to its arms, while those are loads
    And,
    Or,
    Call,  // of function `target`
  };

  Kind kind;
  Type type;
  std::vector<Expr> operands;
  int target = 0;
  int64_t number = 0;
  // Set by the evaluator where the plain form would be undefined. The guarded form gives the same value elsewhere.
  bool guarded = false;
};

struct Stmt;
using Block = std::vector<Stmt>;

struct Stmt {
  enum class Kind : uint8_t {
    Store,        // exprs: a Load that names the place, the value
    PickedStore,  // exprs: two places, the value, the condition that picks the first
    Copy,         // of a whole struct of `number` bytes; exprs: destination, source
    Atomic,       // operations()[number]; exprs: place, value
    Collective,   // collectives()[number]; exprs: the place of the result, the value
    If,           // blocks: then, else
    For,          // exprs: condition; blocks: body, step
    While,
    DoWhile,
    GotoLoop,  // label `number`; exprs: the condition to repeat, the one to enter at the second of two blocks
    Switch,    // block i is case i, and the last is the default
    Labelled,  // its block is followed by label `number`
    Goto,
    Break,
    Continue,
    Return,  // exprs: a helper's result
    Barrier,
  };

  Kind kind;
  std::vector<Expr> exprs;
  std::vector<Block> blocks;
  int number = 0;
};

struct Function {
  Type result;
  std::vector<int> parameters;  // regions; a helper also receives the first buffer
  Block body;
};

struct Program {
  std::vector<Region> regions;  // those in Global and Argument space are the kernel's parameters
  std::vector<View> views;
  std::vector<Function> functions;  // the kernel, then its helpers
  std::array<size_t, 2> globalSize{};
  std::array<size_t, 2> localSize{};  // zeros leave it to the implementation
  std::array<size_t, 2> globalOffset{};
  bool isVersion2 = false;
  bool hasDoubles = false;
};

// The one struct type. Its fields lie at bytes 0, 4, 8 and 16.
inline constexpr const char* kRecordType = "typedef struct { uchar a; int b; short c[3]; uint2 d; } Record;";
inline constexpr unsigned kRecordBytes = 24;

}  // namespace cl2cm::generator
