#pragma once

#include <memory>
#include <vector>

#include "core/files.hpp"

namespace scalelab {

/// How long other programs keep the threads of this rank's OpenMP team from their cores, as Linux's scheduler
/// counts it. Without those counts it finds nothing.
class CoreWatch {
 public:
  CoreWatch();

  /// The longest that any thread has waited since the last call. It takes microseconds, and wakes no thread.
  double take_seconds_waited();

 private:
  struct Thread {
    std::unique_ptr<File> statistics;
    double seconds = 0;
    double turns = 0;
  };

  std::vector<Thread> threads_;
};

}  // namespace scalelab
