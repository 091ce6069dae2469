#include "backends/gpu.hpp"
#include "core/error.hpp"

namespace scalelab {

GpuSurvey survey_gpus() { return {{}, "scalelab was built without the CUDA Toolkit"}; }

std::unique_ptr<GpuDevice> open_gpu(int /*index*/) { throw InputError(survey_gpus().problem); }

}  // namespace scalelab
