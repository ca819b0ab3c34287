// What would outlive a process that is ended from outside: the tools that it runs, and its temporary directories.
#pragma once

#include <functional>
#include <list>

namespace cl2cm::support {

class Leftover {
 public:
  explicit Leftover(std::function<void()> discard);
  Leftover(const Leftover&) = delete;
  ~Leftover();

 private:
  std::list<std::function<void()>>::iterator entry_;
};

// Discards them all, newest first. The process must end next: from now on, making or destroying one blocks.
void discardLeftovers();

}  // namespace cl2cm::support
