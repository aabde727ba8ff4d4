#pragma once

#include <concepts>
#include <system_error>
#include <utility>
#include <variant>

namespace faultline {

/// A value, or the expected failure that prevented it. Both convert implicitly.
template <class T, class Error = std::error_code>
class [[nodiscard]] Result {
 public:
  template <std::convertible_to<T> From = T>
  Result(From&& value) : outcome_(std::in_place_index<0>, std::forward<From>(value)) {}
  Result(Error error) : outcome_(std::in_place_index<1>, std::move(error)) {}

  explicit operator bool() const { return outcome_.index() == 0; }

  T& operator*() & { return std::get<0>(outcome_); }
  const T& operator*() const& { return std::get<0>(outcome_); }
  T&& operator*() && { return std::get<0>(std::move(outcome_)); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }
  const Error& error() const { return std::get<1>(outcome_); }

 private:
  std::variant<T, Error> outcome_;
};

}  // namespace faultline
