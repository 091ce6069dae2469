#include "workloads/matmul/summa.hpp"

#include <fmt/format.h>

#include <array>

#include "core/buffer.hpp"
#include "kernels/gemm/gemm.hpp"
#include "workloads/generated_block.hpp"
#include "workloads/matmul/product_check.hpp"
#include "workloads/padded_rows.hpp"
#include "workloads/shared_output.hpp"

namespace scalelab {
namespace {

/// MPI moves data only while it is being called, so a panel is multiplied in slices with a call between them.
/// The BLAS itself cuts k about this finely; cutting C instead would have it pack a factor again for each
/// piece.
constexpr Index widest_slice = 384;

/// The width of the buffers in which a matrix's panels arrive. Its sole holder multiplies them in place.
Index landing_width(const SummaSetup& setup, int holders) { return holders > 1 ? setup.widest_panel : 0; }

Range relative_to(Range range, Range origin) {
  return {range.begin - origin.begin, range.end - origin.begin};
}

Block without_padding(Block block, Index matrix_rows, Index matrix_columns) {
  const auto within = [](Range range, Index extent) {
    return Range{std::min(range.begin, extent), std::min(range.end, extent)};
  };
  return {within(block.rows, matrix_rows), within(block.columns, matrix_columns)};
}

template <class Real>
class Summa final : public Instance {
 public:
  Summa(SummaSetup setup, Communicator& world)
      : setup_(std::move(setup)),
        world_(world),
        device_(world.device()),
        grid_row_(world.split(setup_.grid.row_of(world.rank()))),
        grid_column_(world.split(setup_.grid.column_of(world.rank()))),
        mine_(setup_.blocks_of(world.rank())),
        panels_(setup_.panels(setup_.widest_panel)) {
    world.agree([&] {
      gemm_ = make_gemm<Real>(device_, setup_.precision);
      a_ = load_factor(0, setup_.shape.m, setup_.shape.k, {mine_.rows, mine_.a_columns});
      b_ = load_factor(1, setup_.shape.k, setup_.shape.n, {mine_.b_rows, mine_.columns});
      c_ = MirroredBuffer<Real>(device_, mine_.rows.size() * mine_.columns.size());
      for (Landing& landing : landings_) {
        landing.a = Buffer<Real>(device_, mine_.rows.size() * landing_width(setup_, setup_.grid.columns));
        landing.b = Buffer<Real>(device_, mine_.columns.size() * landing_width(setup_, setup_.grid.rows));
      }
    });
  }

  void upload() override {
    a_.upload();
    b_.upload();
  }

  void reset() override { poison(device_, c_.view()); }

  void step() override {
    Travelling next = start_panel(0);
    for (std::size_t index = 0; index < panels_.size(); ++index) {
      Travelling current = std::move(next);
      grid_row_->finish(std::move(current.a_arrival));
      grid_column_->finish(std::move(current.b_arrival));
      next = index + 1 < panels_.size() ? start_panel(index + 1) : Travelling{};
      multiply(current.a.read_only(), current.b.read_only(), index == 0 ? Update::overwrite : Update::add);
    }
  }

  void download() override { c_.download(); }

  Findings check() override {
    Findings findings =
        check_product<Real>(setup_, {mine_, a_.host(), b_.host(), c_.host()}, *grid_row_, *grid_column_);
    findings.details = {{"grid", fmt::format("{} x {}", setup_.grid.rows, setup_.grid.columns)},
                        {"panels", std::to_string(panels_.size())},
                        {"kernel", gemm_->name()}};
    return findings;
  }

  void write_output(const Path& path) override {
    const Block block = without_padding({mine_.rows, mine_.columns}, setup_.shape.m, setup_.shape.n);
    const PaddedRows<Real> c{c_.host(), block.rows.size(), block.columns.size(), mine_.columns.size()};
    c.close_up();
    write_npy_together<Real>(world_, path, setup_.shape.m, setup_.shape.n, block, c.dense());
  }

 private:
  struct Landing {
    Buffer<Real> a;
    Buffer<Real> b;
  };

  /// A panel on its way, and where it will be.
  struct Travelling {
    MatrixView<Real> a;
    MatrixView<Real> b;
    Pending a_arrival;
    Pending b_arrival;
  };

  MirroredBuffer<Real> load_factor(std::size_t which, Index matrix_rows, Index matrix_columns, Block padded) {
    MirroredBuffer<Real> factor(device_, padded.size());
    const Block block = without_padding(padded, matrix_rows, matrix_columns);
    const PaddedRows<Real> rows{factor.host(), block.rows.size(), block.columns.size(),
                                padded.columns.size()};
    if (setup_.inputs.empty()) {
      generate_block(RandomStream(setup_.seed, which), matrix_columns, block, rows.stride, rows.values);
      rows.zero_padding();
    } else {
      open_array(setup_.inputs[which])->read(block, rows.dense());
      rows.spread();
    }
    return factor;
  }

  Travelling start_panel(std::size_t index) {
    const Panel& panel = panels_[index];
    Landing& landing = landings_[index % 2];
    const Index rows = mine_.rows.size();
    const Index columns = mine_.columns.size();
    const auto own_a = [&] {
      return MatrixView<Real>::dense(a_.view(), rows, mine_.a_columns.size())
          .block({0, rows}, relative_to(panel.inner, mine_.a_columns));
    };
    const auto own_b = [&] {
      return MatrixView<Real>::dense(b_.view(), mine_.b_rows.size(), columns)
          .block(relative_to(panel.inner, mine_.b_rows), {0, columns});
    };

    Travelling travelling;
    if (grid_row_->size() == 1) {
      travelling.a = own_a();
    } else {
      // Columns of A are not contiguous, so their holder packs them. Rows of B go as they lie.
      travelling.a = MatrixView<Real>::dense(landing.a.view(), rows, panel.inner.size());
      if (grid_row_->rank() == panel.a_owner) copy(device_, travelling.a, own_a().read_only());
    }
    travelling.b = grid_column_->rank() == panel.b_owner
                       ? own_b()
                       : MatrixView<Real>::dense(landing.b.view(), panel.inner.size(), columns);
    travelling.a_arrival = grid_row_->start_broadcast(travelling.a.elements, panel.a_owner);
    travelling.b_arrival = grid_column_->start_broadcast(travelling.b.elements, panel.b_owner);
    return travelling;
  }

  void multiply(MatrixView<const Real> a, MatrixView<const Real> b, Update update) {
    const auto c = MatrixView<Real>::dense(c_.view(), a.rows, b.columns);
    const Index slices = world_.needs_progress() ? ceil_div(a.columns, widest_slice) : 1;
    for (Index slice = 0; slice < slices; ++slice) {
      world_.progress();
      const Range inner = BlockPartition(a.columns, slices).range(slice);
      gemm_->multiply(a.block({0, a.rows}, inner), b.block(inner, {0, b.columns}), c,
                      slice == 0 ? update : Update::add);
    }
  }

  SummaSetup setup_;
  Communicator& world_;
  Device& device_;
  std::unique_ptr<Communicator> grid_row_;
  std::unique_ptr<Communicator> grid_column_;
  SummaBlocks mine_;
  std::vector<Panel> panels_;
  std::unique_ptr<Gemm<Real>> gemm_;
  MirroredBuffer<Real> a_;
  MirroredBuffer<Real> b_;
  MirroredBuffer<Real> c_;
  /// One is multiplied while the other fills.
  std::array<Landing, 2> landings_;
};

}  // namespace

MemoryNeed summa_memory(const SummaSetup& setup) {
  const SummaBlocks largest = setup.blocks_of(0);
  const auto bytes = [&](Range rows, Index columns) {
    return static_cast<double>(rows.size()) * static_cast<double>(columns) *
           static_cast<double>(element_bytes(setup.precision));
  };
  return {.device = 2 * (bytes(largest.rows, landing_width(setup, setup.grid.columns)) +
                         bytes(largest.columns, landing_width(setup, setup.grid.rows))),
          .mirrored = bytes(largest.rows, largest.a_columns.size() + largest.columns.size()) +
                      bytes(largest.b_rows, largest.columns.size()),
          .host = product_check_bytes(setup.shape, largest)};
}

std::unique_ptr<Instance> make_summa(const SummaSetup& setup, Communicator& world) {
  if (setup.precision == Precision::f64) return std::make_unique<Summa<double>>(setup, world);
  return std::make_unique<Summa<float>>(setup, world);
}

}  // namespace scalelab
