// Mathematics in single precision. It uses no doubles, which some GPUs lack.
#include "prelude.h"

typedef float real;
typedef float2 real2;
typedef float3 real3;
typedef float4 real4;
typedef int word;
typedef uint uword;

#define REAL(literal) literal##f
#define BY_PRECISION(forFloat, forDouble) (forFloat)
#define AS_REAL as_float
#define AS_UWORD as_uint
#define MANTISSA_BITS 23
#define BIAS 127

#include "math/float_coefficients.h"

#include "math/functions.h"

#include "math/native.h"
