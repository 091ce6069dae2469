#include "backends/host_limits.hpp"

#include <fstream>

#include "core/text.hpp"

namespace scalelab {
namespace {

/// The number in a file's `position`th word; none for "max".
std::optional<double> number_in(const Path& file, int position = 0) {
  std::ifstream stream(file);
  std::string word;
  for (int i = 0; i <= position; ++i) {
    if (!(stream >> word)) return std::nullopt;
  }
  return parse_real(word);
}

std::optional<double> number_after(const Path& file, std::string_view key) {
  std::ifstream stream(file);
  for (std::string word; stream >> word;) {
    if (word == key && stream >> word) return parse_real(word);
  }
  return std::nullopt;
}

/// The folders of this process's group and of its ancestors, in version 2 and in version 1's `controller`.
std::vector<Path> cgroup_folders(const Path& root, std::string_view controller) {
  std::vector<Path> folders;
  std::ifstream stream(root / "proc/self/cgroup");
  for (std::string line; std::getline(stream, line);) {
    const std::size_t first = line.find(':');
    const std::size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::string controllers = line.substr(first + 1, second - first - 1);
    if (!controllers.empty() && std::ranges::count(split(controllers, ","), controller) == 0) continue;
    Path folder = root / "sys/fs/cgroup" / controllers;
    folders.push_back(folder);
    for (const Path& part : Path(line.substr(second + 1)).relative_path()) folders.push_back(folder /= part);
  }
  return folders;
}

void lower_to(std::optional<double>& least, double value) { least = std::min(least.value_or(value), value); }

}  // namespace

std::optional<double> available_memory(const Path& root) {
  std::optional<double> least;
  if (const auto kibibytes = number_after(root / "proc/meminfo", "MemAvailable:"))
    lower_to(least, *kibibytes * 1024);
  for (const Path& folder : cgroup_folders(root, "memory")) {
    // A group's usage includes the page cache, which gives way; only anonymous memory does not.
    for (const auto& [limit_file, held_key] :
         {std::pair{"memory.max", "anon"}, {"memory.limit_in_bytes", "total_rss"}}) {
      const auto limit = number_in(folder / limit_file);
      if (limit) lower_to(least, *limit - number_after(folder / "memory.stat", held_key).value_or(0));
    }
  }
  return least;
}

std::optional<double> cpu_quota(const Path& root) {
  std::optional<double> least;
  const auto consider = [&](std::optional<double> quota, std::optional<double> period) {
    if (quota > 0 && period > 0) lower_to(least, *quota / *period);
  };
  for (const Path& folder : cgroup_folders(root, "cpu")) {
    consider(number_in(folder / "cpu.max"), number_in(folder / "cpu.max", 1));
    consider(number_in(folder / "cpu.cfs_quota_us"), number_in(folder / "cpu.cfs_period_us"));
  }
  return least;
}

std::optional<double> seconds_kept_waiting() {
  const auto nanoseconds = number_in("/proc/thread-self/schedstat", 1);
  return nanoseconds ? std::optional(*nanoseconds / 1e9) : std::nullopt;
}

Index peak_resident_bytes() {
  // getrusage would include the launcher's peak, which survives exec.
  const auto kibibytes = number_after("/proc/self/status", "VmHWM:");
  return static_cast<Index>(kibibytes.value_or(number_after("/proc/self/status", "VmRSS:").value_or(0))) *
         1024;
}

}  // namespace scalelab
