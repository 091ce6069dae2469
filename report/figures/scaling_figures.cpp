#include <fmt/format.h>

#include <set>

#include "model/grouping.hpp"
#include "report/figures/specs.hpp"
#include "report/wording.hpp"

namespace scalelab {
namespace {

using Curves = std::vector<const Curve*>;

struct Height {
  std::optional<double> value;
  std::optional<Spread> spread;
};

/// Whether perfect scaling leaves the curve's rate as it is.
bool has_constant_rate(const Curve& curve) {
  if (curve.is_rate()) return curve.kind != FigureKind::rate;
  return curve.is_weak() && curve.baseline()->figure->rate->unit.counts_progress();
}

/// A timed curve's rate. A predicted point has only a time, and gains as its throughput or that time does.
Height rate_of_time(const Curve& curve, const Figure& figure) {
  const Figure& base = *curve.baseline()->figure;
  const double rate =
      figure.rate ? figure.rate->value
                  : base.rate->value * (has_constant_rate(curve) ? *base.seconds / *figure.seconds
                                                                 : figure.throughput / base.throughput);
  return {rate, figure.spread ? std::optional(figure.spread->inverted().scaled(rate * *figure.seconds))
                              : std::nullopt};
}

/// One figure of curves that have their scaling and their unit of count in common.
class ScalingFigure {
 public:
  ScalingFigure(const Analysis& analysis, Curves curves, Show show, double factor)
      : analysis_(analysis), curves_(std::move(curves)), show_(show), factor_(factor) {
    move_shared_mark_from_names();
  }

  Json make(const std::string& measure, const std::string& unit) {
    const Curve& first = *curves_[0];
    const std::string scaling = first.is_weak() ? "Weak scaling" : "Strong scaling";
    const bool is_level =
        show_ == Show::efficiency ||
        (first.is_weak() && (show_ == Show::time || (show_ == Show::rate && has_constant_rate(first))));
    figure_ = {{"name", fmt::format("{}-{}-{}", show_, first.scaling, first.count_unit)},
               {"topic", to_string(first.scaling)},
               {"kind", "lines"},
               {"title", scaling + " of " + what_on_what(curves_, false) + origin_mark()},
               {"panel_title", scaling},
               {"x_label", count_heading(first.count_unit) + shared_mark_},
               {"y_label", one_line(measure + axis_baseline() + (unit.empty() ? "" : " (" + unit + ")"))},
               {"log_x", true},
               {"log_y", !is_level},
               {"doubles", show_ == Show::speedup},
               {"ideals", Json::array()}};
    for (const Curve* curve : curves_) add_measured(*curve);
    for (const Curve* curve : curves_) add_predicted(*curve);
    figure_["x_ticks"] = counts_;
    for (std::size_t i = 0; i < curves_.size(); ++i) figure_["lines"][i]["ideal"] = add_ideal(*curves_[i]);
    const Threshold& threshold = analysis_.settings.threshold;
    if (show_ == Show::efficiency && !threshold.gain_per_doubling)
      figure_["threshold"] = 100 * threshold.efficiency;
    set_caption(figure_, show_ == Show::rate ? "Rate" : measure,
                fmt::format("{}, in {}{}", what_on_what(curves_, true), lower_case(scaling), shared_mark_),
                {baseline_sentence(), is_cut_ ? "Predicted ranges are cut off at the ideal" : ""}, caption_);
    if (is_ratio() && axis_baseline().empty()) figure_["notes"].push_back(one_line(baseline_sentence()));
    return figure_;
  }

 private:
  bool is_ratio() const { return show_ == Show::speedup || show_ == Show::efficiency; }

  /// If many curves are all rehearsed for one machine, the title and the axis say so in place of each name.
  void move_shared_mark_from_names() {
    const auto machine_of = [](const Curve* curve) {
      return curve->rehearsal ? curve->rehearsal->machine : "";
    };
    const std::string machine = machine_of(curves_[0]);
    if (curves_.size() <= 3 || machine.empty() ||
        std::ranges::count(curves_, machine, machine_of) != std::ssize(curves_))
      return;
    shared_mark_ = ", rehearsed for " + one_line(machine);
    for (const Curve* curve : curves_) {
      std::string& name = unmarked_.emplace_back(*curve).name;
      replace_all(name, fmt::format(" (rehearsed for {})", machine), "");
      replace_all(name, " (rehearsed)", "");
    }
    curves_ = pointers_to(unmarked_);
  }

  std::string origin_mark() const {
    const auto is_predicted = [](const Curve* curve) { return !curve->prediction.points.empty(); };
    return shared_mark_ + (std::ranges::any_of(curves_, is_predicted) ? ", with predictions" : "");
  }

  bool is_over_chosen(const Curve& curve) const {
    return show_ == Show::speedup ? curve.has_chosen_speedup
                                  : show_ == Show::efficiency && curve.has_chosen_efficiency;
  }

  Height height_of(const Curve& curve, const CurvePoint& point) const {
    if (!point.efficiency) return {};
    if (show_ == Show::speedup) return {point.speedup, point.speedup_spread};
    if (show_ == Show::efficiency) return {point.efficiency, point.efficiency_spread};
    if (show_ == Show::rate && !curve.is_rate()) return rate_of_time(curve, *point.figure);
    return {point.figure->own(), point.figure->spread};
  }

  /// " over 1 core", if that holds for every curve.
  std::string axis_baseline() const {
    const int count = curves_[0]->baseline()->count;
    const bool is_common = std::ranges::all_of(curves_, [&](const Curve* curve) {
      return !is_over_chosen(*curve) && curve->baseline()->count == count;
    });
    return is_ratio() && is_common ? " over " + count_text(*curves_[0], count) : "";
  }

  std::string baseline_sentence() const {
    constexpr std::size_t most_named = 8;
    const bool is_common = !axis_baseline().empty();
    std::vector<std::string> own;
    for (const Curve* curve : curves_) {
      if (is_over_chosen(*curve)) continue;
      own.push_back(fmt::format("{}{}{}", figure_text(*curve, *curve->baseline()),
                                is_common ? "" : " on " + count_text(*curve, curve->baseline()->count),
                                curves_.size() > 1 ? " for " + curve->name : ""));
    }
    if (!is_ratio()) return "The ideal starts from each curve's smallest count";
    const std::string values = own.size() > most_named ? "" : ": " + listed(own);
    if (own.size() == curves_.size())
      return "The baseline is " +
             (is_common ? count_text(*curves_[0], curves_[0]->baseline()->count) : "the smallest count") +
             values;
    return "The baseline is " + baseline_text(analysis_) +
           (own.empty() ? "" : ", or else a curve's smallest count" + values);
  }

  void add_measured(const Curve& curve) {
    Json line{{"label", one_line(curve_label(curve))},
              {"curve", curve.name},
              {"origin", to_string(curve.points[0].origin)}};
    for (const CurvePoint& point : curve.points) {
      const auto [height, spread] = height_of(curve, point);
      add_mark(line, point.count, height, spread, factor_, height && !point.warnings.empty());
      if (!height) {
        caption_.add_gap(curve, point);
        continue;
      }
      counts_.insert(point.count);
      caption_.add(curve, point, spread);
      caption_.add_warnings(point);
    }
    figure_["lines"].push_back(std::move(line));
  }

  /// A model's range may reach past perfect scaling, which the model itself does not.
  Spread short_of_ideal(Spread range, double height, double ideal) {
    const bool is_time = show_ == Show::time;
    double& end = is_time ? range.low : range.high;
    const double cut =
        is_time ? std::max(end, std::min(height, ideal)) : std::min(end, std::max(height, ideal));
    is_cut_ = is_cut_ || cut != end;
    end = cut;
    return range;
  }

  void add_predicted(const Curve& curve) {
    if (curve.prediction.points.empty()) return;
    Json line{
        {"label", one_line(curve.name) + ", predicted"}, {"curve", curve.name}, {"origin", "predicted"}};
    // The line leaves from the last measured point before it.
    const CurvePoint* start = nullptr;
    for (const CurvePoint& point : curve.points) {
      if (point.efficiency && point.count < curve.prediction.points[0].count) start = &point;
    }
    if (start != nullptr) {
      const double height = *height_of(curve, *start).value;
      add_mark(line, start->count, height, Spread{height, height}, factor_, false);
    }
    for (const CurvePoint& point : curve.prediction.points) {
      const auto [height, range] = height_of(curve, point);
      add_mark(line, *counts_.insert(point.count).first, height,
               short_of_ideal(*range, *height, ideal_height(curve, point.count)), factor_, false);
      caption_.add(curve, point, range);
    }
    figure_["lines"].push_back(std::move(line));
  }

  double ideal_height(const Curve& curve, int count) const {
    if (show_ == Show::efficiency) return 1;
    if (show_ == Show::speedup) return curve.ideal_speedup(count);
    const double start = *height_of(curve, *curve.baseline()).value;
    const double growth = static_cast<double>(count) / curve.baseline()->count;
    if (show_ == Show::rate) return has_constant_rate(curve) ? start : start * growth;
    return curve.is_weak() && !curve.unit.is_per_item() ? start : start / growth;
  }

  /// At every count, since it is no straight line on all axes. Returns its position among the ideals.
  Index add_ideal(const Curve& curve) {
    const int last =
        is_ratio() ? *counts_.rbegin()
                   : std::max(curve.points.back().count,
                              curve.prediction.points.empty() ? 0 : curve.prediction.points.back().count);
    Json ideal = Json::object();
    for (const int count : counts_) {
      if ((count < curve.baseline()->count && show_ != Show::efficiency) || count > last) continue;
      ideal["x"].push_back(count);
      ideal["y"].push_back(ideal_height(curve, count) * factor_);
    }
    Json& ideals = figure_["ideals"];
    const Index position = std::ranges::find(ideals, ideal) - ideals.begin();
    if (position == std::ssize(ideals)) ideals.push_back(std::move(ideal));
    return position;
  }

  const Analysis& analysis_;
  Curves curves_;
  std::vector<Curve> unmarked_;
  std::string shared_mark_;
  Show show_;
  double factor_;
  Json figure_;
  std::set<int> counts_;
  Caption caption_;
  bool is_cut_ = false;
};

void add_time_figures(std::vector<Json>& figures, const Analysis& analysis, Curves curves) {
  std::erase_if(curves, [](const Curve* curve) { return curve->is_rate(); });
  const auto measure_of = [](const Curve& curve) {
    return curve.lacks_unit()               ? "Relative time"
           : curve.kind == FigureKind::wall ? "Time"
                                            : time_heading(curve);
  };
  for (const Curves& alike : group_by(curves, measure_of)) {
    double longest = 0;
    for (const Curve* curve : alike) longest = std::max(longest, *curve->baseline()->seconds());
    const TimeUnit unit = alike[0]->lacks_unit() ? TimeUnit{"no unit", 1} : time_unit_for(longest / 10);
    figures.push_back(
        ScalingFigure(analysis, alike, Show::time, unit.per_second).make(measure_of(*alike[0]), unit.symbol));
  }
}

void add_rate_figures(std::vector<Json>& figures, const Analysis& analysis, Curves curves) {
  std::erase_if(curves, [](const Curve* curve) { return !curve->baseline()->figure->rate; });
  const auto rate_of = [](const Curve& curve) { return *curve.baseline()->figure->rate; };
  for (const Curves& alike :
       group_by(curves, [&](const Curve& curve) { return rate_of(curve).unit.text(); })) {
    const Quantity rate = rate_of(*alike[0]);
    const Prefix prefix = rate_prefix(rate.value, rate.unit, std::ranges::none_of(alike, &Curve::is_rate));
    figures.push_back(ScalingFigure(analysis, alike, Show::rate, 1 / prefix.factor)
                          .make(prefixed_unit(prefix, rate.unit.text()), ""));
  }
}

void add_figures(std::vector<Json>& figures, const Analysis& analysis, const Curves& curves, Show show) {
  if (show == Show::time) return add_time_figures(figures, analysis, curves);
  if (show == Show::rate) return add_rate_figures(figures, analysis, curves);
  figures.push_back(show == Show::efficiency
                        ? ScalingFigure(analysis, curves, show, 100).make("Efficiency", "%")
                        : ScalingFigure(analysis, curves, show, 1)
                              .make(curves[0]->is_weak() ? "Scaled speedup" : "Speedup", ""));
}

/// The curves that can share axes, and are few enough for a page of small panels.
std::vector<Curves> curves_of_figures(const Analysis& analysis) {
  constexpr Index most_small_panels = 18;
  Curves drawn = pointers_to(analysis.curves);
  std::erase_if(drawn, [](const Curve* curve) { return !curve->limit && curve->prediction.points.empty(); });
  std::map<std::pair<Scaling, CountUnit>, Index> seen;
  return group_by(drawn, [&](const Curve& curve) {
    const std::pair axes(curve.scaling, curve.count_unit);
    return std::pair(axes, seen[axes]++ / most_small_panels);
  });
}

}  // namespace

std::vector<Json> scaling_figures(const Analysis& analysis, Show show) {
  std::vector<Json> figures;
  for (const Curves& curves : curves_of_figures(analysis)) add_figures(figures, analysis, curves, show);
  return figures;
}

std::vector<Json> scaling_figures(const Analysis& analysis) {
  std::vector<Json> figures;
  for (Curves& curves : curves_of_figures(analysis)) {
    for (const Show show : {Show::speedup, Show::efficiency, Show::time})
      add_figures(figures, analysis, curves, show);
    std::erase_if(curves, [](const Curve* curve) { return !curve->is_rate(); });
    add_figures(figures, analysis, curves, Show::rate);
  }
  return figures;
}

}  // namespace scalelab
