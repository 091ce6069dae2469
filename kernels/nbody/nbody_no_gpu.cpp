#include "kernels/nbody/gravity.hpp"
#include "kernels/nbody/leapfrog.hpp"

namespace scalelab::nbody {

template <class Real>
std::unique_ptr<Gravity<Real>> make_gpu_gravity(Device& /*device*/, double /*softening*/) {
  throw std::logic_error("a GPU in a build without CUDA");
}

template <class Real>
std::unique_ptr<Leapfrog<Real>> make_gpu_leapfrog(Device& /*device*/, double /*dt*/) {
  throw std::logic_error("a GPU in a build without CUDA");
}

template std::unique_ptr<Gravity<double>> make_gpu_gravity(Device&, double);
template std::unique_ptr<Gravity<float>> make_gpu_gravity(Device&, double);
template std::unique_ptr<Leapfrog<double>> make_gpu_leapfrog(Device&, double);
template std::unique_ptr<Leapfrog<float>> make_gpu_leapfrog(Device&, double);

}  // namespace scalelab::nbody
