// The common and relational functions, and the mathematical ones that are a single expression.

BUILTIN real degrees(real x) { return x * REAL(57.295779513082320877); }
BUILTIN real radians(real x) { return x * REAL(0.017453292519943295769); }
BUILTIN real mix(real x, real y, real a) { return mad(y - x, a, x); }
BUILTIN real step(real edge, real x) { return x < edge ? (real)0 : (real)1; }
BUILTIN real sign(real x) { return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0; }

BUILTIN real smoothstep(real edge0, real edge1, real x) {
  const real t = fmin(fmax((x - edge0) / (edge1 - edge0), (real)0), (real)1);
  return t * t * mad(t, (real)-2, (real)3);
}

BUILTIN real rsqrt(real x) { return 1 / sqrt(x); }
BUILTIN real fdim(real x, real y) { return x <= y ? 0 : x - y; }
BUILTIN real maxmag(real x, real y) { return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y); }
BUILTIN real minmag(real x, real y) { return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y); }

BUILTIN int isequal(real x, real y) { return x == y; }
BUILTIN int isnotequal(real x, real y) { return x != y; }
BUILTIN int isgreater(real x, real y) { return x > y; }
BUILTIN int isgreaterequal(real x, real y) { return x >= y; }
BUILTIN int isless(real x, real y) { return x < y; }
BUILTIN int islessequal(real x, real y) { return x <= y; }
BUILTIN int islessgreater(real x, real y) { return (x < y) | (x > y); }
BUILTIN int isordered(real x, real y) { return (x == x) & (y == y); }
BUILTIN int isunordered(real x, real y) { return (x != x) | (y != y); }
