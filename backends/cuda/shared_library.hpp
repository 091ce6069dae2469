#pragma once

#include <string>

namespace scalelab {

/// A library opened on first use, so that the program starts on nodes that lack it. It stays loaded.
class SharedLibrary {
 public:
  /// Throws an InputError that ends with `advice` when the library cannot be opened.
  SharedLibrary(std::string file_name, const std::string& advice);

  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

 private:
  void* symbol(const char* name) const;

  std::string file_name_;
  void* handle_;
};

}  // namespace scalelab
