#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/files.hpp"

namespace scalelab {

/// A program and its arguments. No shell ever reads them.
struct Command {
  std::vector<std::string> words;
  /// Added to this process's own.
  std::map<std::string, std::string> environment;

  /// Where it starts; empty for where this process is.
  Path folder;

  /// What one would type to run it.
  std::string as_typed() const;
};

struct ProcessOutcome {
  enum class Ending { exited, killed, timed_out, interrupted };

  Ending ending = Ending::exited;
  /// The exit status, or the number of the signal.
  int code = 0;
  double seconds = 0;

  bool succeeded() const { return ending == Ending::exited && code == 0; }
};

/// Runs a command with no input, and its output and errors in `log`. When the time is up, or SIGINT, SIGTERM
/// or SIGHUP comes, the command is ended with all that it started.
ProcessOutcome run_process(const Command& command, const File& log, double timeout_seconds);

struct CapturedOutput {
  ProcessOutcome outcome;
  /// Standard output and error, as they came.
  std::string text;
};

/// For short commands. A signal that comes meanwhile has its usual effect, once the command has ended.
CapturedOutput capture_output(const Command& command, double timeout_seconds);

/// Replaces this process by the program, which is sought on PATH.
[[noreturn]] void become(std::vector<std::string> words);

/// A name with a slash is taken as it is; any other is sought on PATH.
std::optional<Path> find_program(const std::string& name);

}  // namespace scalelab
