#include "workloads/shared_output.hpp"

#include "core/error.hpp"

namespace scalelab {

void write_together(Group& world, const Path& path, const std::function<void(File&)>& write) {
  std::string partial = partial_path(path);
  world.broadcast(partial, 0);
  try {
    world.agree([&] {
      if (world.is_root()) const File created(partial, File::Mode::create);
    });
    world.agree([&] {
      File file(partial, File::Mode::write);
      write(file);
      file.flush();
    });
  } catch (const AgreedError&) {
    std::error_code ignored;
    if (world.is_root()) std::filesystem::remove(partial, ignored);
    throw;
  }
  world.agree([&] {
    if (world.is_root()) replace_file(partial, path);
  });
}

}  // namespace scalelab
