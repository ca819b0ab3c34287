// The launch and the storage of a kernel under construction, and what its code may use at the current point.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "tests/generator/program.h"
#include "tests/support/random.h"

namespace cl2cm::generator {

class Dice : public test::Random {
 public:
  using Random::Random;

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[next() % choices.size()];
  }
  template <typename T>
  const T& pick(const std::vector<T>& choices) {
    return choices[next() % choices.size()];
  }
  Type integerType();
  Type anyType();
};

// A view of a buffer that has `channels` elements for each pixel of the frame.
struct Plane {
  int view;
  int channels;
};

// The ints are views.
struct Scope {
  int function = 0;
  std::vector<int> variables;  // private, and free to be assigned
  std::vector<int> readable;   // others that differ between work-items
  std::vector<int> uniform;    // the same for a whole group
  std::vector<int> counters;   // of the enclosing loops
  std::vector<Plane> inputs;
  std::vector<Plane> outputs;
};

struct Storage {
  int width, height;                         // arguments: the frame, which the global size may exceed
  int x, y;                                  // the work-item's pixel
  int totals;                                // a buffer for atomics
  int checksum;                              // a buffer with one uint per pixel
  std::array<int, 2> twins;                  // inputs of one type and size
  std::vector<int> privateRecords, records;  // whole structs; the second list also has a buffer of them
  int tile = -1, tally = -1;                 // local arrays with one element per work-item
};

// Chooses the launch and declares the kernel's parameters and variables.
Storage declareKernel(Program& program, Scope& scope, Dice& dice);

// Returns the view of a new private variable of the scope's function.
int declareVariable(Program& program, const Scope& scope, Type type, const std::string& prefix);

// Declares a few variables, with their components and elements, and adds them to the scope.
void declareVariables(Program& program, Scope& scope, Dice& dice);

}  // namespace cl2cm::generator
