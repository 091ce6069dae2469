#include "backends/cuda/cuda_device.hpp"

#include <fmt/format.h>

#include <exception>
#include <thread>

#include "core/text.hpp"

namespace scalelab {
namespace {

class EventStopwatch final : public Stopwatch {
 public:
  explicit EventStopwatch(CudaDevice& device) : device_(device) {}

  void start() override { record(); }
  void stop() override { record(); }

  double take_seconds() override {
    device_.synchronize();
    double total = 0;
    const std::span<const CudaEvent> marks = events_.taken();
    for (std::size_t i = 0; i + 1 < marks.size(); i += 2)
      total += seconds_between(marks[i].get(), marks[i + 1].get());
    events_.take_back();
    return total;
  }

 private:
  void record() { check_cuda(cudaEventRecord(events_.take(), device_.stream()), "recording an event"); }

  CudaDevice& device_;
  /// Pairs of start and stop.
  EventPool events_;
};

std::string format_uuid(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (int i = 0; i < 16; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

std::string cuda_version(cudaError_t (*ask)(int*)) {
  int version = 0;
  check_cuda(ask(&version), "asking for its version");
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

std::string explain_no_gpu(cudaError_t status) {
  const std::string driver = cuda_version(cudaDriverGetVersion);
  if (driver == "0.0") return "this node has no NVIDIA driver";
  if (status == cudaErrorInsufficientDriver) {
    return fmt::format("the driver supports CUDA {}, and scalelab was built with CUDA {}", driver,
                       CUDART_VERSION / 1000);
  }
  return cudaGetErrorString(status == cudaSuccess ? cudaErrorNoDevice : status);
}

}  // namespace

GpuSurvey survey_gpus() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0) return {{}, explain_no_gpu(status)};
  GpuSurvey survey;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp gpu{};
    check_cuda(cudaGetDeviceProperties(&gpu, index), "asking for a GPU's properties");
    survey.gpus.push_back(
        {gpu.name, format_uuid(gpu.uuid),
         fmt::format("{:04x}:{:02x}:{:02x}.0", gpu.pciDomainID, gpu.pciBusID, gpu.pciDeviceID),
         static_cast<Index>(gpu.totalGlobalMem), gpu.l2CacheSize});
  }
  return survey;
}

std::unique_ptr<GpuDevice> open_gpu(int index) { return std::make_unique<CudaDevice>(index); }

CudaDevice::CudaDevice(int index) {
  check_cuda(cudaSetDevice(index), "opening the GPU");
  check_cuda(cudaGetDeviceProperties(&properties_, index), "asking for the GPU's properties");
  stream_ = make_stream(StreamPriority::normal);
  note_version("cuda_runtime", cuda_version(cudaRuntimeGetVersion));
  note_version("cuda_driver", cuda_version(cudaDriverGetVersion));
}

void* CudaDevice::allocate(MemorySpace space, Index bytes) {
  void* memory = nullptr;
  const bool on_gpu = space == MemorySpace::device;
  const cudaError_t status = on_gpu ? cudaMalloc(&memory, bytes) : cudaMallocHost(&memory, bytes);
  if (status != cudaSuccess) {
    check_cuda(status, fmt::format("allocating {} of {} memory", format_bytes(static_cast<double>(bytes)),
                                   on_gpu ? "GPU" : "pinned host")
                           .c_str());
  }
  if (on_gpu) {
    allocations_[memory] = bytes;
    held_bytes_ += bytes;
    peak_bytes_ = std::max(peak_bytes_, held_bytes_);
  }
  return memory;
}

void CudaDevice::release(MemorySpace space, void* memory) noexcept {
  // Freeing waits for the GPU, which after an error may wait for a peer for ever.
  if (watchdog_ && std::uncaught_exceptions() > 0) return;
  if (space == MemorySpace::staging) {
    cudaFreeHost(memory);
    return;
  }
  held_bytes_ -= allocations_.extract(memory).mapped();
  cudaFree(memory);
}

void CudaDevice::transfer(void* to, const void* from, Index bytes, cudaMemcpyKind direction) {
  // A copy with pageable memory blocks inside the driver, out of the watchdog's reach.
  if (watchdog_) synchronize();
  check_cuda(cudaMemcpyAsync(to, from, bytes, direction, stream()), "copying between host and GPU");
  synchronize();
}

void CudaDevice::upload(void* to, const void* from, Index bytes) {
  transfer(to, from, bytes, cudaMemcpyHostToDevice);
}

void CudaDevice::download(void* to, const void* from, Index bytes) {
  transfer(to, from, bytes, cudaMemcpyDeviceToHost);
}

void CudaDevice::copy(const StridedCopy& copy) {
  if (copy.rows > 1 && std::cmp_less_equal(std::max(copy.to_pitch, copy.from_pitch), properties_.memPitch)) {
    check_cuda(cudaMemcpy2DAsync(copy.to, copy.to_pitch, copy.from, copy.from_pitch, copy.row_bytes,
                                 copy.rows, cudaMemcpyDeviceToDevice, stream()),
               "copying rows on the GPU");
    return;
  }
  for (Index row = 0; row < copy.rows; ++row) {
    check_cuda(cudaMemcpyAsync(static_cast<std::byte*>(copy.to) + row * copy.to_pitch,
                               static_cast<const std::byte*>(copy.from) + row * copy.from_pitch,
                               copy.row_bytes, cudaMemcpyDeviceToDevice, stream()),
               "copying on the GPU");
  }
}

void CudaDevice::fill(void* to, std::byte value, Index bytes) {
  check_cuda(cudaMemsetAsync(to, static_cast<int>(value), bytes, stream()), "filling GPU memory");
}

void CudaDevice::defer(std::function<void()> enqueue) {
  if (deferred_) std::exchange(deferred_, {})();
  deferred_ = std::move(enqueue);
}

void CudaDevice::record(cudaEvent_t event) const {
  check_cuda(cudaEventRecord(event, stream_.get()), "recording an event");
}

bool CudaDevice::is_busy() {
  const cudaError_t status = cudaStreamQuery(stream());
  if (status != cudaErrorNotReady) {
    check_cuda(status, "waiting for the GPU");
    return false;
  }
  if (watchdog_) {
    watchdog_();
    std::this_thread::yield();  // NCCL's proxy thread, which moves the data, may need this very core.
  }
  return true;
}

void CudaDevice::synchronize() {
  if (!watchdog_) return check_cuda(cudaStreamSynchronize(stream()), "waiting for the GPU");
  while (is_busy()) {
  }
}

Fence CudaDevice::fence() {
  return [this, mark = std::shared_ptr<CudaEvent::element_type>(mark_stream(stream()))] {
    // Polling keeps the watchdog running, in case the work waits for a peer that has failed.
    while (cudaEventQuery(mark.get()) != cudaSuccess && is_busy()) {
    }
  };
}

std::unique_ptr<Stopwatch> CudaDevice::make_stopwatch() { return std::make_unique<EventStopwatch>(*this); }

Index CudaDevice::free_bytes() const {
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total), "asking for the free memory");
  return static_cast<Index>(free);
}

}  // namespace scalelab
