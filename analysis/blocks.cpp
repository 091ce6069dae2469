#include "analysis/blocks.hpp"

#include <fmt/format.h>

#include <map>

#include "core/text.hpp"

namespace scalelab {
namespace {

std::string row_label(const Curve& curve, const Point& point) {
  const std::string on_nodes = point.nodes > 1 ? fmt::format(" on {} nodes", *point.nodes) : "";
  if (curve.device == "gpu") {
    const int gpus = point.gpus > 0 ? *point.gpus : point.ranks;
    return fmt::format("{} x {}{}{}", gpus, short_gpu_name(curve.hardware.gpu_model), on_nodes,
                       point.ranks > gpus ? fmt::format(", {} ranks", point.ranks) : "");
  }
  if (!point.is_comparable()) return fmt::format("CPU, {} sharing cores", counted(point.cores, "thread"));
  return fmt::format("CPU, {}{}",
                     counted(point.cores, curve.count_unit == "threads" ? "hardware thread" : "core"),
                     on_nodes);
}

/// How many times faster `point` is. Only a named problem can hold rates in different units.
std::optional<double> times_faster(const Point& point, const Point& other) {
  if (point.rate && other.rate && point.rate->unit == other.rate->unit)
    return point.rate->value / other.rate->value;
  return point.seconds && other.seconds ? std::optional(*other.seconds / *point.seconds) : std::nullopt;
}

class BlockBuilder {
 public:
  explicit BlockBuilder(std::vector<Curve>& curves) : curves_(curves) {}

  /// The points of weak curves each solve another problem, and mostly stand alone: they are left out where
  /// they would only repeat a row.
  void add_rows(const std::string& scaling) {
    for (std::size_t c = 0; c < curves_.size(); ++c) {
      const Curve& curve = curves_[c];
      for (std::size_t p = 0; p < curve.points.size() && curve.scaling == scaling; ++p) {
        const Point& point = curve.points[p];
        if (!point.throughput || curve.is_survey) continue;
        const bool is_named = !curve.named_problem.empty() && (scaling == "strong" || p == 0);
        const std::string key = is_named ? "=" + curve.named_problem : point.problem_key;
        const auto [position, is_new] = positions_.emplace(key, blocks_.size());
        if (is_new) blocks_.push_back({.name = is_named ? curve.named_problem : ""});
        std::vector<BlockRow>& rows = blocks_[position->second].rows;
        const std::string label = row_label(curve, point);
        if (scaling == "strong" || std::ranges::count(rows, label, &BlockRow::label) == 0)
          rows.push_back({label, c, p});
      }
    }
  }

  std::vector<ProblemBlock> finish() {
    std::erase_if(blocks_, [&](const ProblemBlock& block) {
      // A program by itself would only repeat its own table.
      const Curve& first = curves_[block.rows[0].curve];
      return (first.program && block.name.empty()) || (block.rows.size() == 1 && first.scaling == "weak");
    });
    for (ProblemBlock& block : blocks_) {
      std::ranges::stable_sort(block.rows, {}, [&](const BlockRow& row) {
        return std::pair(is_gpu(row), is_gpu(row) ? point_of(row).ranks : point_of(row).cores);
      });
      tell_rows_apart(block);
      compare_with_cpu(block);
    }
    return std::move(blocks_);
  }

 private:
  Point& point_of(const BlockRow& row) const { return curves_[row.curve].points[row.point]; }
  bool is_gpu(const BlockRow& row) const { return curves_[row.curve].device == "gpu"; }

  void tell_rows_apart(ProblemBlock& block) const {
    std::map<std::string, int> uses;
    for (const BlockRow& row : block.rows) ++uses[row.label];
    for (BlockRow& row : block.rows) {
      if (uses[row.label] > 1) row.label += fmt::format(" ({})", curves_[row.curve].name);
    }
  }

  void compare_with_cpu(ProblemBlock& block) const {
    const Point* best = nullptr;
    for (std::size_t i = 0; i < block.rows.size(); ++i) {
      const Point& point = point_of(block.rows[i]);
      if (is_gpu(block.rows[i]) || !point.is_comparable() ||
          (best != nullptr && !(times_faster(point, *best) > 1)))
        continue;
      best = &point;
      block.best_cpu_row = i;
    }
    if (best == nullptr) return;

    const Warning weak_baseline{
        "weak-baseline",
        fmt::format("the best CPU row used {}, less than a whole node, so this ratio flatters the GPU",
                    counted(best->cores, "core"))};
    for (const BlockRow& row : block.rows) {
      Point& point = point_of(row);
      if (!point.is_comparable()) continue;
      point.ratio_to_best_cpu = times_faster(point, *best);
      if (point.ratio_to_best_cpu && is_gpu(row) && best->is_part_of_a_node)
        point.ratio_warning = weak_baseline;
    }
  }

  std::vector<Curve>& curves_;
  std::map<std::string, std::size_t> positions_;
  std::vector<ProblemBlock> blocks_;
};

}  // namespace

std::string short_gpu_name(const std::string& model) {
  std::vector<std::string> kept;
  for (const std::string_view word : split(model, " -")) {
    const bool is_brand = word == "NVIDIA" || word == "Tesla" || word == "GeForce";
    const bool is_memory = word.ends_with("GB") || word.starts_with("HBM");
    if (!is_brand && !is_memory) kept.emplace_back(word);
  }
  return kept.empty() ? "GPU" : join(kept, " ");
}

std::vector<ProblemBlock> make_blocks(std::vector<Curve>& curves) {
  BlockBuilder builder(curves);
  builder.add_rows("strong");
  builder.add_rows("weak");
  return builder.finish();
}

}  // namespace scalelab
