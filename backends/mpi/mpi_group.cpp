#include "backends/mpi/mpi_support.hpp"

namespace scalelab {
namespace {

class MpiGroup final : public Group {
 public:
  MpiGroup(MpiComm comm, Index piece_bytes)
      : comm_(std::move(comm)),
        piece_bytes_(piece_bytes),
        bulk_(make_mpi_transport(comm_.split(0), piece_bytes)) {}

  int rank() const override { return comm_.rank(); }
  int size() const override { return comm_.size(); }

  void barrier() override { check_mpi(MPI_Barrier(comm_.get()), "waiting at a barrier"); }

  void reduce(std::span<double> values, Reduction how) override {
    const Index piece = piece_bytes_ / bytes_of<double>;
    for (Index at = 0; at < std::ssize(values); at += piece) {
      // Blocking, because libraries tune these far better than their non-blocking twins.
      check_mpi(MPI_Allreduce(MPI_IN_PLACE, values.data() + at,
                              narrow<int>(std::min(piece, std::ssize(values) - at)), MPI_DOUBLE,
                              how == Reduction::sum ? MPI_SUM : MPI_MAX, comm_.get()),
                "reducing");
    }
  }

  void broadcast_bytes(std::span<std::byte> bytes, int root) override {
    bulk_->broadcast(bytes.data(), std::ssize(bytes), root)->finish();
  }

  void gather_bytes(std::span<const std::byte> mine, std::span<std::byte> all) override {
    const int count = narrow<int>(mine.size());
    check_mpi(MPI_Allgather(mine.data(), count, MPI_BYTE, all.data(), count, MPI_BYTE, comm_.get()),
              "gathering");
  }

  void exchange_bytes(const Transfers& transfers) override { bulk_->exchange(transfers)->finish(); }

  std::vector<Index> swap_counts(std::span<const Index> counts) override {
    if (std::ssize(counts) != size()) throw std::logic_error("swap_counts needs one count for each rank");
    std::vector<Index> swapped(counts.size());
    check_mpi(MPI_Alltoall(counts.data(), 1, MPI_INT64_T, swapped.data(), 1, MPI_INT64_T, comm_.get()),
              "swapping counts");
    return swapped;
  }

  std::unique_ptr<Group> subgroup(int colour) override {
    return make_mpi_group(comm_.split(colour), piece_bytes_);
  }

 private:
  MpiComm comm_;
  Index piece_bytes_;
  std::unique_ptr<Transport> bulk_;
};

}  // namespace

std::unique_ptr<Group> make_mpi_group(MpiComm comm, Index piece_bytes) {
  return std::make_unique<MpiGroup>(std::move(comm), piece_bytes);
}

}  // namespace scalelab
