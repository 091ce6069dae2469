#include "backends/mpi/mpi_support.hpp"

#include <fmt/format.h>

#include <array>
#include <exception>

namespace scalelab {

void check_mpi(int status, const char* action) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw std::runtime_error(fmt::format("MPI failed while {}: {}", action, text.data()));
}

MpiComm::MpiComm(MPI_Comm comm) : comm_(comm) {
  check_mpi(MPI_Comm_rank(comm_, &rank_), "being asked for the rank");
  check_mpi(MPI_Comm_size(comm_, &size_), "being asked for the size");
}

MpiComm::MpiComm(MpiComm&& other) noexcept
    : comm_(std::exchange(other.comm_, MPI_COMM_NULL)), rank_(other.rank_), size_(other.size_) {}

MpiComm::~MpiComm() {
  // Freeing is collective, and a rank on its way to MPI_Abort is alone.
  if (comm_ != MPI_COMM_NULL && std::uncaught_exceptions() == 0) MPI_Comm_free(&comm_);
}

MpiComm MpiComm::world() {
  MPI_Comm comm = MPI_COMM_NULL;
  check_mpi(MPI_Comm_dup(MPI_COMM_WORLD, &comm), "copying the world");
  return MpiComm(comm);
}

MpiComm MpiComm::node() {
  MPI_Comm comm = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm),
            "finding the node");
  return MpiComm(comm);
}

MpiComm MpiComm::split(int colour) const {
  MPI_Comm comm = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split(comm_, colour, rank_, &comm), "splitting a communicator");
  return MpiComm(comm);
}

}  // namespace scalelab
