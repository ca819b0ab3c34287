// Divisions, which the back end would leave to the maths unit as they stand.
#pragma once

namespace llvm {
class Function;
}

namespace cl2cm::toolchain {

// Turns a float division into a product with a reciprocal, and so an integer division by a constant.
void expandDivisions(llvm::Function& function);

}  // namespace cl2cm::toolchain
