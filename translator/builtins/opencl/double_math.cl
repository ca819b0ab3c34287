// Mathematics in double precision.
#include "prelude.h"

typedef double real;
typedef double2 real2;
typedef double3 real3;
typedef double4 real4;
typedef long word;
typedef ulong uword;

#define REAL(literal) literal
#define BY_PRECISION(forFloat, forDouble) (forDouble)
#define AS_REAL as_double
#define AS_UWORD as_ulong
#define MANTISSA_BITS 52
#define BIAS 1023

#include "math/double_coefficients.h"

#include "math/functions.h"
