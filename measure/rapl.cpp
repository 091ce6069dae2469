#include "measure/rapl.hpp"

#include <fstream>

#include "core/text.hpp"

namespace scalelab {
namespace {

/// Empty where the file cannot be read, as the counters usually cannot but by root.
std::string first_word_of(const Path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

/// Counts on where the hardware's counter starts again from 0, which it does every few minutes.
class RaplCounter {
 public:
  explicit RaplCounter(const Path& zone)
      : file_(zone / "energy_uj"), range_(parse_real(first_word_of(zone / "max_energy_range_uj"))) {}

  std::optional<double> operator()() {
    const auto microjoules = parse_real(first_word_of(file_));
    if (!microjoules) return std::nullopt;
    if (*microjoules < latest_) {
      if (!range_) return std::nullopt;
      wrapped_ += *range_;
    }
    latest_ = *microjoules;
    return (wrapped_ + latest_) / 1e6;
  }

 private:
  Path file_;
  std::optional<double> range_;
  double latest_ = 0;
  double wrapped_ = 0;
};

}  // namespace

std::vector<EnergyMeter> rapl_meters(const Path& root) {
  std::vector<EnergyMeter> meters;
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(root / "sys/class/powercap", no_folder)) {
    // AMD's zones have this name too. Those of intel-rapl-mmio repeat the packages.
    if (!entry.path().filename().string().starts_with("intel-rapl:")) continue;
    // "core" and "uncore" lie inside a package, and "psys" around everything.
    const std::string name = first_word_of(entry.path() / "name");
    if (name.starts_with("package") || name == "dram")
      meters.push_back({name == "dram" ? "dram" : "cpu", RaplCounter(entry.path())});
  }
  for (const char* part : {"cpu", "dram"}) {
    if (std::ranges::count(meters, part, &EnergyMeter::part) == 0)
      meters.push_back({part, [] { return std::optional<double>(); }});
  }
  return meters;
}

}  // namespace scalelab
