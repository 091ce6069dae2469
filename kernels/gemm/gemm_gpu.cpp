#include <cublas_v2.h>
#include <fmt/format.h>

#include <cstdlib>

#include "backends/cuda/cuda_device.hpp"
#include "backends/cuda/shared_library.hpp"
#include "core/error.hpp"
#include "kernels/gemm/gemm.hpp"

namespace scalelab {
namespace {

struct CublasApi {
  SharedLibrary library{fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR),
                        "add the CUDA Toolkit's library folder to LD_LIBRARY_PATH"};
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member's name.
#define SCALELAB_CUBLAS_FUNCTION(name) decltype(&::name) name = library.function<decltype(::name)>(#name)
  SCALELAB_CUBLAS_FUNCTION(cublasCreate_v2);
  SCALELAB_CUBLAS_FUNCTION(cublasDestroy_v2);
  SCALELAB_CUBLAS_FUNCTION(cublasGetVersion_v2);
  SCALELAB_CUBLAS_FUNCTION(cublasGetStatusString);
  SCALELAB_CUBLAS_FUNCTION(cublasSetStream_v2);
  SCALELAB_CUBLAS_FUNCTION(cublasSetMathMode);
  SCALELAB_CUBLAS_FUNCTION(cublasDgemm_v2);
  SCALELAB_CUBLAS_FUNCTION(cublasSgemm_v2);
#undef SCALELAB_CUBLAS_FUNCTION
};

const CublasApi& cublas() {
  static const CublasApi api;
  return api;
}

void check_cublas(cublasStatus_t status, const char* action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(
      fmt::format("cuBLAS failed while {}: {}", action, cublas().cublasGetStatusString(status)));
}

/// The record's precision must be the one that was used.
void require_honest_precision(const CudaDevice& device, Precision precision) {
  const char* variable = std::getenv("NVIDIA_TF32_OVERRIDE");
  const std::string_view forced = variable != nullptr ? variable : "";
  if ((precision == Precision::f32 && forced == "1") || (precision == Precision::tf32 && forced == "0")) {
    throw InputError("NVIDIA_TF32_OVERRIDE would change the precision that was asked for; unset it");
  }
  // These make cuBLAS emulate the product on other units, whatever math mode the handle has.
  const char* emulation =
      precision == Precision::f64 ? "CUBLAS_EMULATE_DOUBLE_PRECISION" : "CUBLAS_EMULATE_SINGLE_PRECISION";
  if (const char* value = std::getenv(emulation);
      value != nullptr && *value != '\0' && std::string_view(value) != "0")
    throw InputError(fmt::format("{} would change the arithmetic that was asked for; unset it", emulation));
  if (precision == Precision::tf32 && device.properties().major < 8) {
    throw InputError(fmt::format("the {} has no tf32 units", device.properties().name));
  }
}

template <class Real>
class CublasGemm final : public Gemm<Real> {
 public:
  CublasGemm(CudaDevice& device, Precision precision) {
    require_honest_precision(device, precision);
    cublasHandle_t handle = nullptr;
    check_cublas(cublas().cublasCreate_v2(&handle), "starting");
    handle_.reset(handle);
    check_cublas(cublas().cublasSetStream_v2(handle, device.stream()), "taking the stream");
    check_cublas(cublas().cublasSetMathMode(
                     handle, precision == Precision::tf32 ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH),
                 "setting the precision");
    int version = 0;
    check_cublas(cublas().cublasGetVersion_v2(handle, &version), "being asked for its version");
    version_ = fmt::format("{}.{}.{}", version / 10000, version / 100 % 100, version % 100);
    device.note_version("cublas", version_);
  }

  void multiply(MatrixView<const Real> a, MatrixView<const Real> b, MatrixView<Real> c,
                Update update) override {
    if (c.elements.empty()) return;
    const Real one = 1;
    const Real keep = update == Update::add ? 1 : 0;
    // cuBLAS is column-major, and so sees the transposes: C' = B' A'.
    const auto call = [&](auto gemm) {
      check_cublas(gemm(handle_.get(), CUBLAS_OP_N, CUBLAS_OP_N, narrow<int>(c.columns), narrow<int>(c.rows),
                        narrow<int>(a.columns), &one, b.elements.address(), narrow<int>(b.stride),
                        a.elements.address(), narrow<int>(a.stride), &keep, c.elements.address(),
                        narrow<int>(c.stride)),
                   "multiplying");
    };
    if constexpr (std::is_same_v<Real, double>) {
      call(cublas().cublasDgemm_v2);
    } else {
      call(cublas().cublasSgemm_v2);
    }
  }

  std::string name() const override { return "cuBLAS " + version_; }

 private:
  struct Destroy {
    void operator()(cublasHandle_t handle) const noexcept { cublas().cublasDestroy_v2(handle); }
  };
  std::unique_ptr<std::remove_pointer_t<cublasHandle_t>, Destroy> handle_;
  std::string version_;
};

}  // namespace

template <class Real>
std::unique_ptr<Gemm<Real>> make_gpu_gemm(Device& device, Precision precision) {
  return std::make_unique<CublasGemm<Real>>(CudaDevice::of(device), precision);
}

template std::unique_ptr<Gemm<double>> make_gpu_gemm(Device&, Precision);
template std::unique_ptr<Gemm<float>> make_gpu_gemm(Device&, Precision);

}  // namespace scalelab
