#pragma once

namespace caprock {

// Walks nodes by `Step`, reading each link before the loop body runs: the body may remove or move
// the current node, and does not see nodes that it inserts right after it.
template <class T, T* (*Step)(T*)>
class LinkedRange {
 public:
  explicit LinkedRange(T* first) : current_(first), following_(first ? Step(first) : nullptr) {}
  LinkedRange begin() const { return *this; }
  static LinkedRange end() { return LinkedRange(nullptr); }
  T& operator*() const { return *current_; }
  void operator++() { *this = LinkedRange(following_); }
  bool operator==(const LinkedRange& other) const { return current_ == other.current_; }

 private:
  T* current_;
  T* following_;
};

// A doubly linked list of nodes that have `prev` and `next` pointers, null at the ends.
template <class T>
class IntrusiveList {
  static T* forward(T* node) { return node->next; }
  static T* backward(T* node) { return node->prev; }

 public:
  T* first() const { return first_; }
  T* last() const { return last_; }
  bool empty() const { return !first_; }

  auto begin() const { return LinkedRange<T, forward>(first_); }
  auto end() const { return LinkedRange<T, forward>(nullptr); }
  auto reversed() const { return LinkedRange<T, backward>(last_); }

  // A null `position` stands for the end.
  void insert_before(T* position, T* node) { link(position ? position->prev : last_, node, node); }
  // A null `position` stands for the start.
  void insert_after(T* position, T* node) { link(position, node, node); }
  void push_back(T* node) { link(last_, node, node); }
  void push_front(T* node) { link(nullptr, node, node); }
  void remove(T* node) { unlink(node, node); }
  void clear() { first_ = last_ = nullptr; }

  // Moves `first` to `last` of `from` behind `position`, or to the start if that is null.
  void splice_after(T* position, IntrusiveList& from, T* first, T* last) {
    from.unlink(first, last);
    link(position, first, last);
  }

 private:
  void link(T* before, T* first, T* last) {
    T* after = before ? before->next : first_;
    first->prev = before;
    last->next = after;
    (before ? before->next : first_) = first;
    (after ? after->prev : last_) = last;
  }

  void unlink(T* first, T* last) {
    (first->prev ? first->prev->next : first_) = last->next;
    (last->next ? last->next->prev : last_) = first->prev;
  }

  T* first_ = nullptr;
  T* last_ = nullptr;
};

}  // namespace caprock
