#pragma once
inline int next(int n) {
  return [n] { return n + 1; }();
}
template <typename T>
struct Box {
  T get() const { return value; }
  T value;
};
