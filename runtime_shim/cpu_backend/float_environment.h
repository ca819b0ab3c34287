#pragma once

#if defined(__x86_64__)
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace cl2cm::runtime {

// Kernels run on the host's threads, which may flush denormals, round otherwise or trap.
class DefaultFloatEnvironment {
 public:
#if defined(__x86_64__)
  explicit DefaultFloatEnvironment(bool mayFlushDenormals) {
    const unsigned wanted = _MM_MASK_MASK | (mayFlushDenormals ? _MM_FLUSH_ZERO_ON : 0);
    if ((saved_ & ~_MM_EXCEPT_MASK) != wanted) _mm_setcsr(wanted);
  }
  ~DefaultFloatEnvironment() {
    if (_mm_getcsr() != saved_) _mm_setcsr(saved_);
  }

 private:
  unsigned saved_ = _mm_getcsr();
#else
  explicit DefaultFloatEnvironment(bool /*mayFlushDenormals*/) {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
#endif
};

}  // namespace cl2cm::runtime
