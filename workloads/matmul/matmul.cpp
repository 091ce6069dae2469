#include "workloads/matmul/matmul.hpp"

#include <fmt/format.h>

#include <climits>

#include "core/error.hpp"
#include "core/run_options.hpp"
#include "core/text.hpp"
#include "formats/array_file.hpp"
#include "workloads/cost_terms.hpp"
#include "workloads/matmul/summa.hpp"

namespace scalelab {
namespace {

constexpr Index default_matrix_size = 2048;
/// The BLAS takes each dimension as an int; their products may be far larger.
constexpr Index largest_dimension = INT_MAX;

ProductShape shape_of_files(const std::vector<std::string>& paths) {
  const auto a = open_array(paths[0]);
  const auto b = open_array(paths[1]);
  if (a->columns() != b->rows()) {
    throw InputError(
        fmt::format("cannot multiply {} ({} x {}) by {} ({} x {}): the first's columns must equal the "
                    "second's rows",
                    paths[0], a->rows(), a->columns(), paths[1], b->rows(), b->columns()));
  }
  return {a->rows(), b->columns(), a->columns()};
}

ProductShape shape_of(const Options& options) {
  if (const auto shape = options.find<std::vector<Index>>("shape"))
    return {(*shape)[0], (*shape)[1], (*shape)[2]};
  const Index size = options.find<Index>("size").value_or(default_matrix_size);
  return {size, size, size};
}

/// The first panel travels with nothing to hide behind, so there should be several; but the BLAS needs
/// some width to reach its rate, a GPU's most of all.
Index widest_panel(const Problem& problem, const Layout& layout) {
  const Index k = shape_of(problem.options).k;
  if (const auto chosen = problem.options.find<Index>("panel")) return std::min(k, *chosen);
  if (layout.ranks == 1) return k;
  const bool on_gpu = layout.device == DeviceKind::gpu;
  return std::min(k, std::clamp<Index>(k / 8, on_gpu ? 512 : 256, on_gpu ? 2048 : 768));
}

/// cuBLAS loses up to two thirds of its rate unless rows begin and end with a line of the cache. A CPU's BLAS
/// packs its factors anyway, and is better served by even blocks.
constexpr Index granule_bytes(DeviceKind device) { return device == DeviceKind::gpu ? 128 : 16; }

SummaSetup summa_setup(const Problem& problem, const Layout& layout) {
  const ProductShape shape = shape_of(problem.options);
  const Precision precision = precision_of(problem.options);
  const Index granule = granule_bytes(layout.device) / element_bytes(precision);
  return {.shape = shape,
          .grid = summa_grid(shape, layout.ranks, granule),
          .granule = granule,
          .widest_panel = round_up(widest_panel(problem, layout), granule),
          .precision = precision,
          .seed = problem.options.integer("seed"),
          .inputs = problem.options.inputs()};
}

std::string product_units(Precision precision, DeviceKind device) {
  if (device == DeviceKind::cpu || precision == Precision::f32) return vector_units(precision);
  return precision == Precision::f64 ? "f64-matrix" : "tf32-matrix";
}

StepCost summa_cost(const SummaSetup& setup, DeviceKind device) {
  const ProcessGrid grid = setup.grid;
  std::vector<double> of_a(grid.columns);
  std::vector<double> of_b(grid.rows);
  double panels = 0;
  for (const Panel& stretch : setup.panels(setup.padded_k())) {
    const auto pieces = static_cast<double>(ceil_div(stretch.inner.size(), setup.widest_panel));
    of_a[stretch.a_owner] += pieces;
    of_b[stretch.b_owner] += pieces;
    panels += pieces;
  }

  const SummaBlocks largest = setup.blocks_of(0);
  const auto extent = [](Range range) { return static_cast<double>(range.size()); };
  const double m = extent(largest.rows);
  const double n = extent(largest.columns);
  const auto k = static_cast<double>(setup.padded_k());
  const auto bytes = static_cast<double>(element_bytes(setup.precision));
  const MemoryNeed held = summa_memory(setup);
  return {
      .flop = 2 * m * std::min(n, static_cast<double>(setup.shape.n)) * static_cast<double>(setup.shape.k),
      .units = product_units(setup.precision, device),
      .memory_bytes = bytes * (m * k + k * n + m * n),
      .working_set_bytes = held.device + held.mirrored,
      .messages_sent = std::ranges::max(of_a) * (grid.columns - 1) + std::ranges::max(of_b) * (grid.rows - 1),
      .bytes_sent = bytes * (m * extent(largest.a_columns) * (grid.columns - 1) +
                             n * extent(largest.b_rows) * (grid.rows - 1)),
      .serial_messages = panels * (device_rounds(grid.columns, device) + device_rounds(grid.rows, device)),
      // A long broadcast is pipelined, so a panel passes through each rank once.
      .serial_bytes = bytes * k * ((grid.columns > 1 ? m : 0) + (grid.rows > 1 ? n : 0)),
      .overlap = 1 - 1 / panels,
      .primitive = Primitive::broadcast};
}

class Matmul final : public Workload {
 public:
  WorkloadInfo info() const override {
    return {.name = "matmul",
            .summary = "dense matrix product by SUMMA on a 2D grid of ranks; flop/s",
            .size_help = fmt::format("n, for n x n matrices (default {})", default_matrix_size),
            .input_help = "A and B, as .npy or Matrix Market",
            .input_files = 2,
            .output_help = "C",
            .precisions = {"f64", "f32", "tf32"},
            .options = {{.name = "shape",
                         .type = OptionType::integers,
                         .help = "M,N,K in place of size: A is M x K and B is K x N",
                         .min = 1,
                         .max = largest_dimension,
                         .arity = 3},
                        {.name = "panel",
                         .type = OptionType::integer,
                         .help = "the most columns of A that travel at once (default: by size and device)",
                         .min = 1}}};
  }

  Problem describe(const Options& given) const override {
    Problem problem{.options = given};
    Options& options = problem.options;
    if (!options.inputs().empty()) {
      const auto [m, n, k] = shape_of_files(options.inputs());
      adopt_from_input(options, "shape", std::vector<Index>{m, n, k});
      adopt_from_input(options, "size", n);
    }
    const auto [m, n, k] = shape_of(options);
    const bool is_square = m == n && n == k;
    if (options.inputs().empty() && options.has("size") && (!is_square || options.integer("size") != n)) {
      throw InputError("size and shape disagree; give only one of them");
    }
    if (std::max({m, n, k}) > largest_dimension) {
      throw InputError(
          fmt::format("a matrix can have at most {} rows or columns", with_commas(largest_dimension)));
    }
    problem.size = n;
    if (!is_square) problem.parameters.set("shape", std::vector<Index>{m, n, k});
    problem.title = is_square ? fmt::format("{0} x {0} matrices", with_commas(n))
                              : fmt::format("{} x {} by {} x {}", with_commas(m), with_commas(k),
                                            with_commas(k), with_commas(n));
    problem.work = 2 * static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k);
    problem.rate_at_one_second = {problem.work, "flop/s"};
    return problem;
  }

  Options grow(const Problem& problem, double factor, WeakRule rule) const override {
    const auto grown = [&](Index extent) {
      return scaled_size(extent, factor, rule == WeakRule::work ? 1.0 / 3 : 0.5);
    };
    const auto [m, n, k] = shape_of(problem.options);
    Options options = problem.options;
    if (options.has("shape")) {
      options.set("shape", std::vector<Index>{grown(m), grown(n), grown(k)});
      options.erase("size");
    } else {
      options.set("size", grown(n));
    }
    return options;
  }

  MemoryNeed memory_per_rank(const Problem& problem, const Layout& layout) const override {
    return summa_memory(summa_setup(problem, layout));
  }

  std::optional<StepCost> cost(const Problem& problem, const Layout& layout) const override {
    return summa_cost(summa_setup(problem, layout), layout.device);
  }

  std::unique_ptr<Instance> instantiate(const Problem& problem, Communicator& world) const override {
    return make_summa(summa_setup(problem, {world.device().kind(), world.size()}), world);
  }
};

}  // namespace

std::unique_ptr<Workload> make_matmul() { return std::make_unique<Matmul>(); }

}  // namespace scalelab
