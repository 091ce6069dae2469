#pragma once

#include <stdexcept>

namespace scalelab {

/// Bad usage or bad input: exit status 2. Any other exception is a failed run: exit status 1.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An error that every rank throws at the same point, so one of them prints it and all end in order.
class AgreedError : public std::runtime_error {
 public:
  AgreedError(const std::string& message, bool bad_input) : runtime_error(message), bad_input_(bad_input) {}
  bool is_bad_input() const { return bad_input_; }

 private:
  bool bad_input_;
};

}  // namespace scalelab
