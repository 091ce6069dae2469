#include "workloads/matvec/power_steps.hpp"

#include <fmt/format.h>

#include "core/buffer.hpp"
#include "kernels/matvec/gemv.hpp"
#include "workloads/generated_block.hpp"
#include "workloads/matvec/vector_check.hpp"
#include "workloads/padded_rows.hpp"
#include "workloads/shared_output.hpp"

namespace scalelab::matvec {
namespace {

/// Each thread is the first to touch the rows that it will multiply, which puts them into its own memory.
template <class Real>
void zero_rows(std::span<Real> values, Index rows, Index stride) {
#pragma omp parallel for schedule(static)
  for (Index row = 0; row < rows; ++row) std::ranges::fill(values.subspan(row * stride, stride), Real{0});
}

template <class Real>
class PowerSteps final : public Instance {
 public:
  PowerSteps(Setup setup, Communicator& world)
      : setup_(std::move(setup)),
        world_(world),
        device_(world.device()),
        grid_row_(world.split(setup_.grid.row_of(world.rank()))),
        grid_column_(world.split(setup_.grid.column_of(world.rank()))),
        mine_(setup_.block_of(world.rank())),
        stride_(padded_columns(mine_.columns.size(), bytes_of<Real>)) {
    world.agree([&] {
      gemv_ = make_gemv<Real>(device_);
      a_ = MirroredBuffer<Real>(device_, mine_.rows.size() * stride_);
      for (auto* vector : {&first_x_, &x_, &next_x_}) *vector = MirroredBuffer<Real>(device_, stride_);
      y_ = MirroredBuffer<Real>(device_, mine_.rows.size());
      largest_ = Buffer<Real>(device_, 1);
      load();
    });
    if (setup_.is_square()) feedback_ = plan_feedback(setup_.rows, setup_.grid, world.rank());
  }

  void upload() override {
    a_.upload();
    first_x_.upload();
  }

  void reset() override {
    copy(device_, next_x_.view(), first_x_.view());
    fill_zero(device_, x_.view());
    poison(device_, x_.view().first(mine_.columns.size()));
    poison(device_, y_.view());
    poison(device_, largest_.view());
  }

  void step() override {
    std::swap(x_, next_x_);
    gemv_->multiply(a_.view(), x_.view(), y_.view());
    grid_row_->finish(grid_row_->start_reduction(y_.view(), Reduction::sum));
    if (setup_.is_square()) feed_back();
  }

  void download() override {
    x_.download();
    y_.download();
    next_x_.download();
  }

  Findings check() override {
    Findings findings = check_vectors<Real>(
        setup_, {mine_, stride_, a_.host(), x_.host(), y_.host(), next_x_.host()}, *grid_row_, *grid_column_);
    findings.details = {{"grid", fmt::format("{} x {}", setup_.grid.rows, setup_.grid.columns)},
                        {"kernel", gemv_->name()}};
    return findings;
  }

  void write_output(const Path& path) override {
    // All ranks of a grid row hold the same part of y.
    const Range part = grid_row_->is_root() ? mine_.rows : Range{};
    write_list_together<Real>(world_, path, setup_.rows, part, y_.host().first(part.size()));
  }

 private:
  void load() {
    zero_rows(a_.host(), mine_.rows.size(), stride_);
    std::ranges::fill(first_x_.host(), Real{0});
    const Block as_row{{0, 1}, mine_.columns};
    if (setup_.inputs.empty()) {
      generate_block(RandomStream(setup_.seed, 0), setup_.columns, mine_, stride_, a_.host());
      generate_block(RandomStream(setup_.seed, 1), setup_.columns, as_row, stride_, first_x_.host());
      return;
    }
    const PaddedRows<Real> a{a_.host(), mine_.rows.size(), mine_.columns.size(), stride_};
    open_array(setup_.inputs[0])->read(mine_, a.dense());
    a.spread();
    const auto x = open_array(setup_.inputs[1]);
    x->read(x->rows() == 1 ? as_row : Block{mine_.columns, {0, 1}}, first_x_.host().first(as_row.size()));
  }

  /// y travels unscaled while its largest magnitude is found, so neither waits for the other.
  void feed_back() {
    Pending values = grid_column_->start(feedback_, y_.view(), next_x_.view());
    gemv_->find_largest_magnitude(y_.view(), largest_.view());
    Pending largest = grid_column_->start_reduction(largest_.view(), Reduction::max);
    grid_column_->finish(std::move(largest));  // On a GPU, the wait for the later one serves both.
    grid_column_->finish(std::move(values));
    gemv_->divide(next_x_.view(), largest_.view());
  }

  Setup setup_;
  Communicator& world_;
  Device& device_;
  std::unique_ptr<Communicator> grid_row_;
  std::unique_ptr<Communicator> grid_column_;
  Block mine_;
  Index stride_;
  Exchange feedback_;
  std::unique_ptr<Gemv<Real>> gemv_;
  MirroredBuffer<Real> a_;
  MirroredBuffer<Real> first_x_;
  /// What the last step multiplied, and what the next one will.
  MirroredBuffer<Real> x_;
  MirroredBuffer<Real> next_x_;
  MirroredBuffer<Real> y_;
  Buffer<Real> largest_;
};

}  // namespace

MemoryNeed power_steps_memory(const Setup& setup) {
  const Block largest = setup.block_of(0);
  const Index bytes = element_bytes(setup.precision);
  const auto rows = static_cast<double>(largest.rows.size());
  const auto stride = static_cast<double>(padded_columns(largest.columns.size(), bytes));
  return {.mirrored = static_cast<double>(bytes) * ((rows + 3) * stride + rows),
          .host = vector_check_bytes(largest)};
}

std::unique_ptr<Instance> make_power_steps(const Setup& setup, Communicator& world) {
  if (setup.precision == Precision::f64) return std::make_unique<PowerSteps<double>>(setup, world);
  return std::make_unique<PowerSteps<float>>(setup, world);
}

}  // namespace scalelab::matvec
