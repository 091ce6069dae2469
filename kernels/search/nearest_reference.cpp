#include <array>

#include "kernels/search/neighbour.hpp"

namespace scalelab::search {

template <class Real>
double squared_distance(const Real* a, const Real* b, Index dim) {
  std::array<double, partial_sums> sums{};
  const auto add = [&](Index first, Index count) {
    for (Index i = 0; i < count; ++i) {
      const double difference = static_cast<double>(a[first + i]) - static_cast<double>(b[first + i]);
      sums[i] += difference * difference;
    }
  };
  const Index whole = dim - dim % partial_sums;
  for (Index first = 0; first < whole; first += partial_sums) add(first, partial_sums);
  add(whole, dim - whole);
  for (int half = partial_sums / 2; half > 0; half /= 2) {
    for (int i = 0; i < half; ++i) sums[i] += sums[i + half];
  }
  return sums[0];
}

template <class Real>
std::vector<Neighbour> reference_nearest(std::span<const Real> base, std::span<const Real> query, Index k) {
  const Index dim = std::ssize(query);
  std::vector<Neighbour> all(std::ssize(base) / dim);
  for (Index id = 0; id < std::ssize(all); ++id) {
    all[id] = {squared_distance(&base[id * dim], query.data(), dim), id};
  }
  std::sort(all.begin(), all.end());
  all.resize(k, no_neighbour());
  return all;
}

template double squared_distance(const float*, const float*, Index);
template double squared_distance(const double*, const double*, Index);
template std::vector<Neighbour> reference_nearest(std::span<const float>, std::span<const float>, Index);
template std::vector<Neighbour> reference_nearest(std::span<const double>, std::span<const double>, Index);

}  // namespace scalelab::search
