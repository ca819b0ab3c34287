#pragma once

#include <cstddef>

namespace cl2cm::runtime {

template <typename T>
struct ListLinks {
  T* previous = nullptr;
  T* next = nullptr;
};

// A list whose items hold the links, so that adding one neither allocates nor fails. It does not own them.
template <typename T, ListLinks<T> T::* Links>
class LinkedList {
 public:
  T* front() const { return front_; }
  T* back() const { return back_; }
  size_t size() const { return size_; }
  static T* next(const T& item) { return (item.*Links).next; }
  static T* previous(const T& item) { return (item.*Links).previous; }

  void append(T& item) {
    item.*Links = {back_, nullptr};
    (back_ ? (back_->*Links).next : front_) = &item;
    back_ = &item;
    ++size_;
  }
  void remove(T& item) {
    const auto [before, after] = item.*Links;
    (before ? (before->*Links).next : front_) = after;
    (after ? (after->*Links).previous : back_) = before;
    --size_;
  }

 private:
  T* front_ = nullptr;
  T* back_ = nullptr;
  size_t size_ = 0;
};

}  // namespace cl2cm::runtime
