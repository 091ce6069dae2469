#include "analysis/blocks.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "core/text.hpp"

namespace scalelab {
namespace {

std::string hardware_label(const Curve& curve, const Point& point) {
  if (curve.is_quoted()) {
    return fmt::format("{}{} (quoted)", curve.name,
                       point.count > 0 ? ", " + counted(point.count, count_noun(curve.count_unit)) : "");
  }
  const std::string on_nodes =
      point.resources.nodes > 1 ? fmt::format(" on {} nodes", *point.resources.nodes) : "";
  if (curve.is_on_gpus()) {
    const int gpus = point.resources.gpus > 0 ? *point.resources.gpus : point.resources.ranks;
    return fmt::format("{} x {}{}{}", gpus, short_gpu_name(curve.hardware.gpu_model), on_nodes,
                       point.resources.ranks > gpus ? fmt::format(", {} ranks", point.resources.ranks) : "");
  }
  if (has_warning(point.warnings, WarningCode::oversubscribed))
    return fmt::format("CPU, {} sharing cores", counted(point.resources.cores, "thread"));
  return fmt::format(
      "CPU, {}{}",
      counted(point.resources.cores, curve.count_unit == CountUnit::threads ? "hardware thread" : "core"),
      on_nodes);
}

bool has_several_rehearsed_machines(const std::vector<Curve>& curves) {
  std::set<std::string> machines;
  for (const Curve& curve : curves) {
    if (curve.rehearsal) machines.insert(curve.rehearsal->machine);
  }
  return machines.size() > 1;
}

class BlockBuilder {
 public:
  BlockBuilder(const std::vector<Curve>& curves, const std::vector<Curve>& namers)
      : curves_(curves), namers_(namers) {}

  /// The points of weak curves each solve another problem, and mostly stand alone: they are left out where
  /// they would only repeat a row.
  void add_rows(Scaling scaling) {
    for (std::size_t c = 0; c < curves_.size(); ++c) {
      const Curve& curve = curves_[c];
      for (std::size_t p = 0; p < curve.points.size() && curve.scaling == scaling; ++p) {
        const Point& point = curve.points[p];
        // What the machine could not hold is no gap in what it did.
        const bool is_gap_to_show =
            point.count == 0 || (scaling == Scaling::strong && point.status != Status::skipped);
        if (curve.is_survey || (!point.figure && !is_gap_to_show)) continue;
        const bool is_named = !curve.named_problem.empty() && (scaling == Scaling::strong || p == 0);
        const std::string key = is_named ? named_key(curve.named_problem) : point.problem.key;
        const auto [position, is_new] = positions_.emplace(key, blocks_.size());
        if (is_new) blocks_.push_back({.name = is_named ? curve.named_problem : ""});
        std::vector<BlockRow>& rows = blocks_[position->second].rows;
        const std::string label = row_label(curve, point);
        if (scaling == Scaling::strong || std::ranges::count(rows, label, &BlockRow::label) == 0)
          rows.push_back({{c, p}, label});
      }
    }
  }

  std::vector<ProblemBlock> finish(LoneCurves lone) {
    std::erase_if(blocks_, [&](const ProblemBlock& block) {
      const Curve& first = curves_[block.rows[0].curve];
      if (!first.has_counts()) return false;  // Such a table is shown nowhere else.
      return (lone == LoneCurves::drop && !first.is_workload() && block.name.empty() &&
              !has_several_curves(block)) ||
             (block.rows.size() == 1 && first.is_weak()) ||
             std::ranges::none_of(block.rows,
                                  [&](const BlockRow& row) { return point_of(row).figure.has_value(); });
    });
    for (ProblemBlock& block : blocks_) {
      has_real_times_ = std::ranges::any_of(block.rows, [&](const BlockRow& row) {
        return point_of(row).seconds() && !point_of(row).figure->lacks_unit;
      });
      std::ranges::stable_sort(block.rows, {}, [&](const BlockRow& row) { return place_in_block(row); });
      tell_rows_apart(block);
      compare_with_cpu(block);
      measure_bars(block);
    }
    return std::move(blocks_);
  }

 private:
  const Point& point_of(const BlockRow& row) const { return curves_[row.curve].points[row.point]; }
  std::optional<DeviceKind> device_of(const BlockRow& row) const { return curves_[row.curve].device; }

  std::string row_label(const Curve& curve, const Point& point) const {
    if (!curve.rehearsal) return hardware_label(curve, point);
    return fmt::format("{} (rehearsed{})", hardware_label(curve, point),
                       names_machines_ ? " for " + curve.rehearsal->machine : "");
  }

  /// A workload's problem has a name even without a `problem` key: its title, or its series' name.
  std::string named_key(const std::string& name) const {
    const std::string lowered = lower_case(name);
    for (const Curve& curve : namers_) {
      if (!curve.is_workload() || !curve.named_problem.empty()) continue;
      const Point& first = curve.points[0];
      if (lower_case(problem_title(curve, first)) == lowered || lower_case(curve.name) == lowered)
        return first.problem.key;
    }
    return "=" + lowered;
  }

  /// Quoted rows stay in their table's order.
  std::tuple<int, bool, int, bool> place_in_block(const BlockRow& row) const {
    const bool is_quoted = curves_[row.curve].is_quoted();
    const int device = !curves_[row.curve].has_counts()    ? 2
                       : device_of(row) == DeviceKind::cpu ? 0
                       : device_of(row) == DeviceKind::gpu ? 1
                                                           : 2;
    return {device, is_quoted,
            is_quoted     ? 0
            : device == 1 ? point_of(row).resources.ranks
                          : point_of(row).resources.cores,
            curves_[row.curve].rehearsal.has_value()};
  }

  static bool has_several_curves(const ProblemBlock& block) {
    return std::ranges::any_of(block.rows,
                               [&](const BlockRow& row) { return row.curve != block.rows[0].curve; });
  }

  void tell_rows_apart(ProblemBlock& block) const {
    std::map<std::string, int> uses;
    std::map<std::pair<std::optional<DeviceKind>, bool>, std::set<std::size_t>> rivals;
    const auto rivals_of = [&](const Curve& curve) -> auto& {
      return rivals[{curve.device, curve.rehearsal.has_value()}];
    };
    for (const BlockRow& row : block.rows) {
      ++uses[row.label];
      const Curve& curve = curves_[row.curve];
      if (!curve.is_weak() && !curve.is_quoted()) rivals_of(curve).insert(row.curve);
    }
    const bool mixes_programs = !block.name.empty() && has_several_curves(block);
    for (BlockRow& row : block.rows) {
      const Curve& curve = curves_[row.curve];
      if (!curve.is_quoted() &&
          (curve.is_labelled || uses[row.label] > 1 || mixes_programs || rivals_of(curve).size() > 1))
        row.label = fmt::format("{} ({})", hardware_label(curve, point_of(row)), curve.name);
    }
  }

  std::optional<double> figure_in(const BlockRow& row, const std::optional<Unit>& unit) const {
    const std::optional<Figure>& figure = point_of(row).figure;
    return !figure                                 ? std::nullopt
           : unit                                  ? figure->whole_rate_in(*unit)
           : figure->lacks_unit && has_real_times_ ? std::nullopt
                                                   : figure->seconds;
  }

  /// Whether a timed row declares other flop than another has, so that their rates say nothing of their
  /// speed.
  bool has_unlike_flop(const ProblemBlock& block) const {
    std::set<double> flop;
    bool is_declared = false;
    for (const BlockRow& row : block.rows) {
      const std::optional<double> rate = figure_in(row, Unit("flop/s"));
      if (!rate || !point_of(row).seconds()) continue;
      flop.insert(*rate * *point_of(row).seconds());
      is_declared = is_declared || point_of(row).figure->is_rate_declared;
    }
    return is_declared && *flop.rbegin() > 1.001 * *flop.begin();
  }

  std::optional<Unit> commonest_unit(const ProblemBlock& block) const {
    if (has_unlike_flop(block)) return std::nullopt;
    std::vector<std::optional<Unit>> units;
    const auto offer = [&](const Unit& unit) {
      if (std::ranges::count(units, unit) == 0) units.emplace_back(unit);
    };
    for (const BlockRow& row : block.rows) {
      const std::optional<Figure>& figure = point_of(row).figure;
      if (!figure || !figure->rate) continue;
      // Molecular dynamics is compared in simulated time.
      if (const Unit simulated("ns/day");
          std::ranges::count(figure->other_rates, simulated, &Quantity::unit) > 0)
        offer(simulated);
      offer(figure->rate->unit.whole());
    }
    units.emplace_back();
    return std::ranges::max(units, {}, [&](const std::optional<Unit>& unit) {
      return std::ranges::count_if(block.rows,
                                   [&](const BlockRow& row) { return figure_in(row, unit).has_value(); });
    });
  }

  void measure_bars(ProblemBlock& block) const {
    block.bar_unit = commonest_unit(block);
    const bool is_time = !block.bar_unit;
    std::optional<double> slowest;
    for (BlockRow& row : block.rows) {
      const Point& point = point_of(row);
      row.bar = figure_in(row, block.bar_unit);
      if (point.figure && !row.bar) {
        block.warnings.push_back(
            {WarningCode::other_unit,
             fmt::format("{} is in {}, and cannot be compared with the rest", row.label,
                         point.figure->lacks_unit ? "no unit" : curves_[row.curve].unit.text())});
      }
      if (!row.bar) continue;
      if (point.figure->spread) {
        row.bar_spread = is_time ? *point.figure->spread
                                 : point.figure->as_throughput(*point.figure->spread)
                                       .scaled(*row.bar / point.figure->throughput);
      }
      if (point.figure->rate_with_transfers) {
        const double share = *point.figure->rate_with_transfers / point.figure->rate->value;
        row.bar_with_transfers = is_time ? *row.bar / share : *row.bar * share;
      }
      if (point.is_comparable() && (!slowest || (is_time ? row.bar > slowest : row.bar < slowest)))
        slowest = row.bar;
    }
    if (block.best_cpu_row || !has_several_curves(block)) return;
    for (BlockRow& row : block.rows) {
      if (row.bar && point_of(row).is_comparable())
        row.ratio_to_slowest = is_time ? *slowest / *row.bar : *row.bar / *slowest;
    }
  }

  void compare_with_cpu(ProblemBlock& block) const {
    const Point* best = nullptr;
    for (std::size_t i = 0; i < block.rows.size(); ++i) {
      const Point& point = point_of(block.rows[i]);
      if (device_of(block.rows[i]) != DeviceKind::cpu || !point.is_comparable() ||
          point.origin == Origin::rehearsed ||
          (best != nullptr && !(times_faster(*point.figure, *best->figure) > 1)))
        continue;
      best = &point;
      block.best_cpu_row = i;
    }
    if (best == nullptr) return;

    const Warning weak_baseline{
        WarningCode::weak_baseline,
        fmt::format("the best CPU row used {}, less than a whole node, so this ratio flatters the GPU",
                    counted(best->resources.cores, "core"))};
    for (BlockRow& row : block.rows) {
      const Point& point = point_of(row);
      if (!point.is_comparable()) continue;
      // Whoever names two folders means to compare them, whatever built them.
      const Curve& of_best = curves_[block.rows[*block.best_cpu_row].curve];
      if (const Curve& own = curves_[row.curve]; own.is_workload() && of_best.is_workload() &&
                                                 own.source == of_best.source &&
                                                 point.launches.build != best->launches.build) {
        row.ratio_warning = {WarningCode::other_build, "another build of scalelab measured the best CPU row"};
        continue;
      }
      row.ratio_to_best_cpu = times_faster(*point.figure, *best->figure);
      if (row.ratio_to_best_cpu && device_of(row) == DeviceKind::gpu && best->resources.is_part_of_a_node)
        row.ratio_warning = weak_baseline;
    }
  }

  const std::vector<Curve>& curves_;
  const std::vector<Curve>& namers_;
  bool names_machines_ = has_several_rehearsed_machines(curves_);
  std::map<std::string, std::size_t> positions_;
  std::vector<ProblemBlock> blocks_;
  /// Whether the block that is being finished has a time in a known unit, beside which one without has no
  /// bar.
  bool has_real_times_ = false;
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

std::string short_cpu_name(const std::string& model) {
  std::string name = model.substr(0, model.find(" @"));
  for (const char* mark : {"(R)", "(TM)"}) replace_all(name, mark, "");
  std::vector<std::string> kept;
  for (const std::string_view word : split(name, " ")) {
    if (word != "CPU" && word != "Processor" && !word.ends_with("-Core")) kept.emplace_back(word);
  }
  return kept.empty() ? model : join(kept, " ");
}

std::vector<ProblemBlock> make_blocks(const std::vector<Curve>& curves, LoneCurves lone,
                                      const std::vector<Curve>* namers) {
  BlockBuilder builder(curves, namers != nullptr ? *namers : curves);
  builder.add_rows(Scaling::strong);
  builder.add_rows(Scaling::weak);
  return builder.finish(lone);
}

}  // namespace scalelab
