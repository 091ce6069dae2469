#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>

#include "study/launch/process.hpp"

namespace scalelab {

/// A forked process between this one and a command. It ends all that the command started: when the command
/// ends, when it is told to, and when this process dies, which after a SIGKILL nothing else could do. Until
/// then it shares this process's open files, and so their locks.
class Keeper {
 public:
  /// mpirun needs a second or two to end its ranks and remove their shared-memory files.
  static constexpr std::chrono::seconds grace_period{10};

  /// `exec_command` is called in the command's own process, and must not return.
  explicit Keeper(const std::function<void()>& exec_command);
  ~Keeper();
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;

  /// How the command ended, if it has within `patience` and nothing is left of it.
  std::optional<ProcessOutcome> wait_for(std::chrono::milliseconds patience) const;
  /// One SIGTERM to the command, then SIGKILL to whatever outlasts it or the grace period.
  void end_command() const;

 private:
  pid_t id_ = 0;
  std::optional<File> reports_;
};

/// The ids of this machine's processes that a signal or a debugger has stopped.
std::vector<int> stopped_processes();

}  // namespace scalelab
