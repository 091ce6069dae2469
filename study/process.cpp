#include "study/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <future>

#include "core/error.hpp"
#include "core/text.hpp"

namespace scalelab {
namespace {

using ProcessClock = std::chrono::steady_clock;

/// mpirun needs a second or two to end its ranks and remove their shared-memory files.
constexpr std::chrono::seconds grace_period{10};
constexpr std::chrono::milliseconds signal_check_interval{100};
constexpr int cannot_execute = 127;

std::atomic<int> caught_signal = 0;

/// While it lives, the signals that would end this process are noted instead.
class SignalCatcher {
 public:
  SignalCatcher() {
    caught_signal = 0;
    for (auto& [number, previous] : handlers_) {
      previous = std::signal(number, [](int signal) { caught_signal = signal; });
      if (previous == SIG_IGN) std::signal(number, SIG_IGN);  // As under nohup.
    }
  }
  ~SignalCatcher() {
    for (const auto& [number, previous] : handlers_) std::signal(number, previous);
  }
  SignalCatcher(const SignalCatcher&) = delete;
  SignalCatcher& operator=(const SignalCatcher&) = delete;

 private:
  std::array<std::pair<int, void (*)(int)>, 3> handlers_{
      {{SIGINT, SIG_DFL}, {SIGTERM, SIG_DFL}, {SIGHUP, SIG_DFL}}};
};

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& added) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!added.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : added) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

pid_t spawn(const Command& command, const File& log) {
  const std::optional<Path> program = find_program(command.words.at(0));
  if (!program) throw InputError(fmt::format("cannot find the program {}", command.words[0]));
  const Path absolute_program = std::filesystem::absolute(*program);
  std::vector<std::string> words = command.words;
  std::map<std::string, std::string> added = command.environment;
  if (!command.folder.empty()) added["PWD"] = command.folder;  // mpirun believes it.
  std::vector<std::string> entries = environment_with(added);
  const std::vector<char*> argv = c_strings(words);
  const std::vector<char*> envp = c_strings(entries);

  const pid_t child = ::fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start " + command.words[0]);
  if (child > 0) return child;
  // In its own session Ctrl-C does not reach it, for a second signal would make mpirun quit without cleaning
  // up; and the session id marks the ranks, which each get their own process group.
  ::setsid();
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  ::dup2(log.descriptor(), STDOUT_FILENO);
  ::dup2(log.descriptor(), STDERR_FILENO);
  if (command.folder.empty() || ::chdir(command.folder.c_str()) == 0)
    ::execve(absolute_program.c_str(), argv.data(), envp.data());
  ::_exit(cannot_execute);
}

void kill_session(pid_t leader) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const auto id = parse_integer(entry.path().filename().string());
    if (id && ::getsid(static_cast<pid_t>(*id)) == leader) ::kill(static_cast<pid_t>(*id), SIGKILL);
  }
}

}  // namespace

std::string Command::as_typed() const {
  std::string text;
  for (const auto& [name, value] : environment) text += fmt::format("{}={} ", name, shell_command({value}));
  return text + shell_command(words);
}

ProcessOutcome run_process(const Command& command, const File& log, double timeout_seconds) {
  const SignalCatcher catcher;
  const auto start = ProcessClock::now();
  const auto elapsed = [start] { return std::chrono::duration<double>(ProcessClock::now() - start).count(); };
  const pid_t child = spawn(command, log);

  // The child is not reaped until its session is empty, so that its id cannot pass to a stranger.
  auto ended = std::async(std::launch::async, [&] {
    siginfo_t info{};
    while (::waitid(P_PID, child, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
    }
    return ProcessOutcome{
        info.si_code == CLD_EXITED ? ProcessOutcome::Ending::exited : ProcessOutcome::Ending::killed,
        info.si_status, elapsed()};
  });
  bool cut_short = false;
  while (!cut_short && ended.wait_for(signal_check_interval) != std::future_status::ready) {
    cut_short = caught_signal != 0 || elapsed() > timeout_seconds;
  }
  if (cut_short) {
    ::kill(child, SIGTERM);
    ended.wait_for(grace_period);
  }
  kill_session(child);
  ProcessOutcome outcome = ended.get();
  ::waitpid(child, nullptr, 0);

  if (caught_signal != 0) return {ProcessOutcome::Ending::interrupted, caught_signal, outcome.seconds};
  if (cut_short) outcome.ending = ProcessOutcome::Ending::timed_out;
  return outcome;
}

CapturedOutput capture_output(const Command& command, double timeout_seconds) {
  const File memory(::memfd_create("output", MFD_CLOEXEC));
  const ProcessOutcome outcome = run_process(command, memory, timeout_seconds);
  if (outcome.ending == ProcessOutcome::Ending::interrupted) std::raise(outcome.code);
  std::string text(memory.size(), '\0');
  memory.read_at(0, std::as_writable_bytes(std::span(text)));
  return {outcome, text};
}

void become(std::vector<std::string> words) {
  ::execvp(words.at(0).c_str(), c_strings(words).data());
  throw InputError(fmt::format("cannot run {}: {}", words[0], std::strerror(errno)));
}

std::optional<Path> find_program(const std::string& name) {
  const auto can_run = [](const Path& path) {
    std::error_code ignored;
    return ::access(path.c_str(), X_OK) == 0 && !std::filesystem::is_directory(path, ignored);
  };
  if (name.find('/') != std::string::npos) return can_run(name) ? std::optional<Path>(name) : std::nullopt;
  const char* search_path = std::getenv("PATH");
  for (const std::string_view folder : split(search_path != nullptr ? search_path : "/usr/bin:/bin", ":")) {
    if (can_run(Path(folder) / name)) return Path(folder) / name;
  }
  return std::nullopt;
}

}  // namespace scalelab
