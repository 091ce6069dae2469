#include "measure/core_watch.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "core/text.hpp"

namespace scalelab {
namespace {

/// A thread that has slept waits about this long for an idle core to wake, which is no other program's doing.
constexpr double wake_up_seconds = 50e-6;

}  // namespace

CoreWatch::CoreWatch() {
#pragma omp parallel
  {
    const int descriptor = ::open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
#pragma omp critical
    if (descriptor >= 0) threads_.push_back({std::make_unique<File>(descriptor)});
  }
}

double CoreWatch::take_seconds_waited() {
  double longest = 0;
  for (Thread& thread : threads_) {
    // Nanoseconds on a core, nanoseconds waiting for one, and turns taken.
    std::array<char, 80> line{};
    if (::pread(thread.statistics->descriptor(), line.data(), line.size() - 1, 0) <= 0) continue;
    const std::vector<std::string_view> fields = split(line.data(), " \n");
    if (fields.size() < 3) continue;
    const double seconds = parse_real(fields[1]).value_or(0) / 1e9;
    const double turns = parse_real(fields[2]).value_or(0);
    longest = std::max(longest, seconds - thread.seconds - (turns - thread.turns) * wake_up_seconds);
    thread.seconds = seconds;
    thread.turns = turns;
  }
  return longest;
}

}  // namespace scalelab
