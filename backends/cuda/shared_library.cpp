#include "backends/cuda/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "core/error.hpp"

namespace scalelab {

SharedLibrary::SharedLibrary(std::string file_name, const std::string& advice)
    : file_name_(std::move(file_name)), handle_(::dlopen(file_name_.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw InputError(fmt::format("cannot load {}; {}", ::dlerror(), advice));
}

void* SharedLibrary::symbol(const char* name) const {
  void* address = ::dlsym(handle_, name);
  if (address == nullptr) throw InputError(fmt::format("{} is too old: it has no {}", file_name_, name));
  return address;
}

}  // namespace scalelab
