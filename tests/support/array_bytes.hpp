#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>

namespace scalelab::test {

template <class T>
std::string raw(std::initializer_list<T> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

/// A .npy file of version 1.
inline std::string npy_bytes(const std::string& type, bool fortran, const std::string& shape,
                             const std::string& data) {
  const std::string header = "{'descr': '" + type + "', 'fortran_order': " + (fortran ? "True" : "False") +
                             ", 'shape': " + shape + ", }\n";
  return std::string("\x93NUMPY\x01\x00", 8) + raw({static_cast<std::uint16_t>(header.size())}) + header +
         data;
}

}  // namespace scalelab::test
