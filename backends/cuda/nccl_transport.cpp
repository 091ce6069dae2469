#include <fmt/format.h>
#include <nccl.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <optional>
#include <thread>

#include "backends/cuda/shared_library.hpp"
#include "backends/cuda/transfer_stream.hpp"
#include "backends/nccl_log.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace scalelab {
namespace {

struct NcclApi {
  SharedLibrary library{"libnccl.so.2", "add NCCL's folder to LD_LIBRARY_PATH, or use --transport mpi"};
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member's name.
#define SCALELAB_NCCL_FUNCTION(name) decltype(&::name) name = library.function<decltype(::name)>(#name)
  SCALELAB_NCCL_FUNCTION(ncclGetVersion);
  SCALELAB_NCCL_FUNCTION(ncclGetUniqueId);
  SCALELAB_NCCL_FUNCTION(ncclGetErrorString);
  SCALELAB_NCCL_FUNCTION(ncclGetLastError);
  SCALELAB_NCCL_FUNCTION(ncclCommInitRank);
  SCALELAB_NCCL_FUNCTION(ncclCommSplit);
  SCALELAB_NCCL_FUNCTION(ncclCommUserRank);
  SCALELAB_NCCL_FUNCTION(ncclCommDestroy);
  SCALELAB_NCCL_FUNCTION(ncclCommGetAsyncError);
  SCALELAB_NCCL_FUNCTION(ncclGroupStart);
  SCALELAB_NCCL_FUNCTION(ncclGroupEnd);
  SCALELAB_NCCL_FUNCTION(ncclSend);
  SCALELAB_NCCL_FUNCTION(ncclRecv);
  SCALELAB_NCCL_FUNCTION(ncclBroadcast);
  SCALELAB_NCCL_FUNCTION(ncclAllReduce);
#undef SCALELAB_NCCL_FUNCTION
};

const NcclApi& nccl() {
  static const NcclApi api;
  return api;
}

void check_nccl(ncclResult_t status, const char* action) {
  if (status == ncclSuccess) return;
  // A dead rank's sockets close before its launcher sees it end. Failing at once would get this rank blamed.
  constexpr std::chrono::seconds launchers_head_start{5};
  if (status == ncclRemoteError || status == ncclSystemError)
    std::this_thread::sleep_for(launchers_head_start);
  nccl_log().catch_up();
  const std::string cause = one_line(trim(nccl().ncclGetLastError(nullptr)));
  throw std::runtime_error(fmt::format("NCCL failed while {}: {}{}{}", action,
                                       nccl().ncclGetErrorString(status), cause.empty() ? "" : ": ", cause));
}

double nccl_timeout_seconds() {
  const char* text = std::getenv("SCALELAB_NCCL_TIMEOUT");
  if (text == nullptr) return 600;
  const auto seconds = parse_real(text);
  if (!(seconds > 0))
    throw InputError(fmt::format("SCALELAB_NCCL_TIMEOUT must be a number of seconds, not '{}'", text));
  return *seconds;
}

/// The one stream on which the operations of all of a rank's NCCL communicators run. Two communicators'
/// kernels running side by side can deadlock.
class NcclLane {
 public:
  NcclLane(CudaDevice& device, double timeout_seconds) : device_(device), timeout_seconds_(timeout_seconds) {
    device_.set_watchdog([this] { watch(); });
  }
  ~NcclLane() { device_.set_watchdog({}); }
  NcclLane(const NcclLane&) = delete;
  NcclLane& operator=(const NcclLane&) = delete;

  void add(ncclComm_t comm) { comms_.push_back(comm); }
  void remove(ncclComm_t comm) { std::erase(comms_, comm); }

  /// Runs the calls of `enqueue` as one group, after the work that the device has been given so far.
  Index start(const std::function<void(cudaStream_t)>& enqueue) {
    return stream_.start([&](cudaStream_t stream) {
      check_nccl(nccl().ncclGroupStart(), "starting a group");
      enqueue(stream);
      check_nccl(nccl().ncclGroupEnd(), "launching a group");
    });
  }
  void finish(Index operation) { stream_.finish(operation); }

  double take_wait_seconds() {
    device_.synchronize();
    // An operation that has not been finished is known by its number, so all stay until the next time.
    if (!std::ranges::all_of(stream_.marks(), [](const auto& marks) { return marks.needed != nullptr; }))
      return 0;
    double seconds = 0;
    for (const auto& marks : stream_.marks())
      seconds += std::max(0.0, seconds_between(marks.needed, marks.done));
    stream_.clear();
    first_under_way_ = 0;
    stuck_since_.reset();
    return seconds;
  }

 private:
  using Clock = std::chrono::steady_clock;

  /// The deadline runs only while one operation could proceed and does not: long kernels do not trip it.
  void watch() {
    for (ncclComm_t comm : comms_) {
      ncclResult_t status = ncclSuccess;
      check_nccl(nccl().ncclCommGetAsyncError(comm, &status), "being asked for errors");
      if (status != ncclInProgress) check_nccl(status, "moving data");
    }
    const auto& marks = stream_.marks();
    for (; first_under_way_ < marks.size() && cudaEventQuery(marks[first_under_way_].done) == cudaSuccess;
         ++first_under_way_)
      stuck_since_.reset();
    if (first_under_way_ == marks.size() || cudaEventQuery(marks[first_under_way_].ready) != cudaSuccess)
      return;
    if (!stuck_since_) stuck_since_ = Clock::now();
    if (std::chrono::duration<double>(Clock::now() - *stuck_since_).count() > timeout_seconds_) {
      throw std::runtime_error(fmt::format(
          "an NCCL operation has waited {} s for another rank; SCALELAB_NCCL_TIMEOUT sets the limit",
          timeout_seconds_));
    }
  }

  CudaDevice& device_;
  double timeout_seconds_;
  TransferStream stream_{device_};
  std::vector<ncclComm_t> comms_;
  std::size_t first_under_way_ = 0;
  std::optional<Clock::time_point> stuck_since_;
};

class NcclOperation final : public Operation {
 public:
  NcclOperation(NcclLane& lane, const std::function<void(cudaStream_t)>& enqueue)
      : lane_(lane), number_(lane.start(enqueue)) {}

  void finish() override { lane_.finish(number_); }

 private:
  NcclLane& lane_;
  Index number_;
};

class NcclTransport final : public Transport {
 public:
  NcclTransport(std::shared_ptr<NcclLane> lane, ncclComm_t comm) : lane_(std::move(lane)), comm_(comm) {
    check_nccl(nccl().ncclCommUserRank(comm_, &rank_), "being asked for the rank");
    lane_->add(comm_);
  }
  ~NcclTransport() override {
    lane_->remove(comm_);
    if (std::uncaught_exceptions() == 0) nccl().ncclCommDestroy(comm_);  // It waits for the peers.
  }
  NcclTransport(const NcclTransport&) = delete;
  NcclTransport& operator=(const NcclTransport&) = delete;

  std::unique_ptr<Operation> exchange(const Transfers& transfers) override {
    return std::make_unique<NcclOperation>(*lane_, [&](cudaStream_t stream) {
      for (const Send& send : transfers.sends) {
        check_nccl(nccl().ncclSend(send.address, send.bytes, ncclChar, send.peer, comm_, stream), "sending");
      }
      for (const Receive& receive : transfers.receives) {
        check_nccl(nccl().ncclRecv(receive.address, receive.bytes, ncclChar, receive.peer, comm_, stream),
                   "receiving");
      }
    });
  }

  std::unique_ptr<Operation> broadcast(std::byte* address, Index bytes, int root) override {
    return std::make_unique<NcclOperation>(*lane_, [&](cudaStream_t stream) {
      check_nccl(nccl().ncclBroadcast(address, address, bytes, ncclChar, root, comm_, stream),
                 "broadcasting");
    });
  }

  std::unique_ptr<Operation> reduce(std::byte* address, Index count, RealType type, Reduction how) override {
    return std::make_unique<NcclOperation>(*lane_, [&](cudaStream_t stream) {
      check_nccl(nccl().ncclAllReduce(address, address, count, type == RealType::f64 ? ncclDouble : ncclFloat,
                                      how == Reduction::sum ? ncclSum : ncclMax, comm_, stream),
                 "reducing");
    });
  }

  std::unique_ptr<Transport> split(int colour) override {
    ncclComm_t part = nullptr;
    check_nccl(nccl().ncclCommSplit(comm_, colour, rank_, &part, nullptr), "splitting a communicator");
    return std::make_unique<NcclTransport>(lane_, part);
  }

  int rank() const override { return rank_; }
  bool needs_progress() const override { return false; }
  bool times_its_waits() const override { return true; }
  double take_wait_seconds() override { return lane_->take_wait_seconds(); }

 private:
  std::shared_ptr<NcclLane> lane_;
  ncclComm_t comm_;
  int rank_ = 0;
};

}  // namespace

std::unique_ptr<Transport> connect_nccl(GpuDevice& device, Group& world, bool share_gpu) {
  // NCCL refuses two ranks on one GPU of one host. It reads this variable at its first call.
  if (share_gpu) ::setenv("NCCL_HOSTID", fmt::format("scalelab-rank-{}", world.rank()).c_str(), 1);
  CudaDevice& gpu = CudaDevice::of(device);
  std::shared_ptr<NcclLane> lane;
  ncclUniqueId id{};
  world.agree([&] {
    nccl_log();
    int version = 0;
    check_nccl(nccl().ncclGetVersion(&version), "being asked for its version");
    gpu.note_version("nccl", fmt::format("{}.{}.{}", version / 10000, version / 100 % 100, version % 100));
    lane = std::make_shared<NcclLane>(gpu, nccl_timeout_seconds());
    if (world.is_root()) check_nccl(nccl().ncclGetUniqueId(&id), "starting");
  });
  world.broadcast_bytes(std::as_writable_bytes(std::span(&id, 1)), 0);
  ncclComm_t comm = nullptr;
  check_nccl(nccl().ncclCommInitRank(&comm, world.size(), id, world.rank()), "connecting the ranks");
  return std::make_unique<NcclTransport>(std::move(lane), comm);
}

}  // namespace scalelab
