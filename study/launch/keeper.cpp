#include "study/launch/keeper.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <sstream>

#include "core/text.hpp"

namespace scalelab {
namespace {

using KeeperClock = std::chrono::steady_clock;

struct ProcessEntry {
  pid_t id = 0;
  char state = 0;
  pid_t parent = 0;
  pid_t group = 0;
  pid_t session = 0;
};

std::vector<ProcessEntry> list_processes() {
  std::vector<ProcessEntry> processes;
  std::error_code ignored;
  for (const auto& folder : std::filesystem::directory_iterator("/proc", ignored)) {
    const auto id = parse_integer(folder.path().filename().string());
    std::string status;
    if (!id || !std::getline(std::ifstream(folder.path() / "stat"), status, '\0')) continue;
    std::istringstream fields(status.substr(status.rfind(')') + 1));  // The name before it may hold anything.
    ProcessEntry entry{static_cast<pid_t>(*id)};
    if (fields >> entry.state >> entry.parent >> entry.group >> entry.session) processes.push_back(entry);
  }
  return processes;
}

sigset_t set_of(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

/// The signals must be blocked. Returns the one that came, or -1 after a tenth of a second.
int await_signal(std::initializer_list<int> signals) {
  const sigset_t set = set_of(signals);
  const timespec patience{0, 100'000'000};
  return ::sigtimedwait(&set, nullptr, &patience);
}

/// Returns the command's wait status.
int await_command(pid_t command) {
  std::optional<KeeperClock::time_point> deadline;
  for (;;) {
    int status = 0;
    for (pid_t ended = 0; (ended = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == command) return status;
    }
    // Only one SIGTERM: a second would make mpirun quit without cleaning up.
    if (await_signal({SIGCHLD, SIGTERM}) == SIGTERM && !deadline) {
      ::kill(command, SIGTERM);
      ::kill(command, SIGCONT);
      deadline = KeeperClock::now() + Keeper::grace_period;
    }
    if (deadline && KeeperClock::now() > *deadline) return W_EXITCODE(0, SIGKILL);
  }
}

/// Each orphan becomes the keeper's child, whatever session it has made for itself, and a child's id cannot
/// pass to a stranger. One that hangs in a driver or a file system is given up on.
void kill_descendants() {
  const auto deadline = KeeperClock::now() + Keeper::grace_period;
  for (pid_t ended = 0; (ended = ::waitpid(-1, nullptr, WNOHANG)) >= 0 && KeeperClock::now() < deadline;) {
    if (ended > 0) continue;
    for (const ProcessEntry& process : list_processes()) {
      if (process.parent == ::getpid()) ::kill(process.id, SIGKILL);
    }
    await_signal({SIGCHLD});
  }
}

double cpu_seconds_of_descendants() {
  rusage usage{};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

/// What goes through the pipe.
struct KeeperReport {
  int wait_status = W_EXITCODE(0, SIGKILL);
  double seconds = 0;
  double cpu_seconds = 0;
};

void get_sigterm_at_death_of(pid_t parent) {
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (::getppid() != parent) ::_exit(1);  // It has died already.
}

[[noreturn]] void keep(const std::function<void()>& exec_command, pid_t owner, const sigset_t& usual_mask,
                       int reports) noexcept {
  ::setsid();  // Out of reach of Ctrl-C, and of a SIGKILL to the owner's group.
  get_sigterm_at_death_of(owner);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  ::prctl(PR_SET_NAME, "launch-keeper");
  std::signal(SIGCHLD, SIG_DFL);

  const pid_t keeper = ::getpid();
  const auto start = KeeperClock::now();
  const pid_t command = ::fork();
  if (command < 0) ::_exit(1);
  if (command == 0) {
    ::setpgid(0, 0);  // A script may signal its whole group.
    get_sigterm_at_death_of(keeper);
    std::signal(SIGTERM, SIG_DFL);
    ::sigprocmask(SIG_SETMASK, &usual_mask, nullptr);
    exec_command();
  }
  KeeperReport report{await_command(command)};
  report.seconds = std::chrono::duration<double>(KeeperClock::now() - start).count();
  kill_descendants();
  report.cpu_seconds = cpu_seconds_of_descendants();
  ::_exit(::write(reports, &report, sizeof report) < 0 ? 1 : 0);
}

}  // namespace

Keeper::Keeper(const std::function<void()>& exec_command) {
  std::array<int, 2> ends{-1, -1};
  const bool has_pipe = ::pipe2(ends.data(), O_CLOEXEC) == 0;
  if (!has_pipe) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  reports_.emplace(ends[0]);
  const File keepers_end(ends[1]);

  const sigset_t awaited = set_of({SIGCHLD, SIGTERM, SIGINT, SIGHUP});
  sigset_t usual_mask;
  ::pthread_sigmask(SIG_BLOCK, &awaited, &usual_mask);
  const pid_t owner = ::getpid();
  id_ = ::fork();
  if (id_ == 0) keep(exec_command, owner, usual_mask, keepers_end.descriptor());
  const int fork_error = errno;
  ::pthread_sigmask(SIG_SETMASK, &usual_mask, nullptr);
  if (id_ < 0) throw std::system_error(fork_error, std::generic_category(), "cannot start a process");
}

Keeper::~Keeper() {
  // For a keeper that was itself killed. It is not reaped before this, so its session is nobody else's.
  for (const ProcessEntry& process : list_processes()) {
    if (process.session == id_) ::kill(process.id, SIGKILL);
  }
  while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

std::optional<ProcessOutcome> Keeper::wait_for(std::chrono::milliseconds patience) const {
  pollfd pipe{reports_->descriptor(), POLLIN, 0};
  if (::poll(&pipe, 1, static_cast<int>(patience.count())) <= 0) return std::nullopt;
  KeeperReport report;  // It stays as it is if the keeper was killed.
  if (::read(pipe.fd, &report, sizeof report) < 0) return std::nullopt;
  const bool has_exited = WIFEXITED(report.wait_status);
  return ProcessOutcome{has_exited ? ProcessOutcome::Ending::exited : ProcessOutcome::Ending::killed,
                        has_exited ? WEXITSTATUS(report.wait_status) : WTERMSIG(report.wait_status),
                        report.seconds, report.cpu_seconds};
}

void Keeper::end_command() const {
  ::kill(id_, SIGTERM);
  ::kill(id_, SIGCONT);
}

std::vector<int> stopped_processes() {
  std::vector<int> ids;
  for (const ProcessEntry& process : list_processes()) {
    if (process.state == 'T' || process.state == 't') ids.push_back(process.id);
  }
  return ids;
}

}  // namespace scalelab
