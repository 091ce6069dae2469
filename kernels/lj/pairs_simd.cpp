#include "kernels/lj/pairs_simd.hpp"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/lj/pairs_simd.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace scalelab::lj::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)

namespace hn = hwy::HWY_NAMESPACE;

/// The shuffles below need a width that is known when compiling; every CPU with scalable vectors has 16
/// bytes.
constexpr std::size_t vector_bytes = HWY_HAVE_SCALABLE ? 16 : 4 * widest_vector;
template <class T>
using Tag = hn::CappedTag<T, vector_bytes / sizeof(T)>;

#if HWY_TARGET == HWY_SCALAR

template <class D, class Real>
HWY_INLINE void fetch(D d, const Position<Real>* slots, const Slot* list, hn::Vec<D>& x, hn::Vec<D>& y,
                      hn::Vec<D>& z) {
  x = hn::Set(d, slots[*list].at.x);
  y = hn::Set(d, slots[*list].at.y);
  z = hn::Set(d, slots[*list].at.z);
}

template <class D>
HWY_INLINE double sum_lanes(D /*d*/, hn::Vec<D> values) {
  return hn::GetLane(values);
}

#else

/// Fills each 16-byte block of the vector from another position: that of the list entry in the block's first
/// lane.
template <class D, class Real>
HWY_INLINE hn::Vec<D> load_blocks(D d, const Real* numbers, const Slot* list) {
  if constexpr (hn::MaxLanes(D()) * sizeof(Real) == 16) {
    return hn::Load(d, numbers + 4 * std::size_t{*list});
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_blocks(half, numbers, list + hn::MaxLanes(half)),
                       load_blocks(half, numbers, list));
  }
}

/// The coordinates of a vector of neighbours. Loading and transposing is several times faster than gathering.
template <class D>
HWY_INLINE void fetch(D d, const Position<double>* slots, const Slot* list, hn::Vec<D>& x, hn::Vec<D>& y,
                      hn::Vec<D>& z) {
  const auto* numbers = reinterpret_cast<const double*>(slots);
  const auto even = load_blocks(d, numbers, list);
  const auto odd = load_blocks(d, numbers, list + 1);
  x = hn::InterleaveLower(d, even, odd);
  y = hn::InterleaveUpper(d, even, odd);
  z = hn::InterleaveLower(d, load_blocks(d, numbers + 2, list), load_blocks(d, numbers + 2, list + 1));
}

template <class D>
HWY_INLINE void fetch(D d, const Position<float>* slots, const Slot* list, hn::Vec<D>& x, hn::Vec<D>& y,
                      hn::Vec<D>& z) {
  const auto* numbers = reinterpret_cast<const float*>(slots);
  const auto first = load_blocks(d, numbers, list);
  const auto second = load_blocks(d, numbers, list + 1);
  const auto third = load_blocks(d, numbers, list + 2);
  const auto fourth = load_blocks(d, numbers, list + 3);
  const hn::Repartition<double, D> pairs;
  const auto xy_low = hn::BitCast(pairs, hn::InterleaveLower(d, first, second));
  const auto xy_high = hn::BitCast(pairs, hn::InterleaveLower(d, third, fourth));
  const auto z_low = hn::BitCast(pairs, hn::InterleaveUpper(d, first, second));
  const auto z_high = hn::BitCast(pairs, hn::InterleaveUpper(d, third, fourth));
  x = hn::BitCast(d, hn::InterleaveLower(pairs, xy_low, xy_high));
  y = hn::BitCast(d, hn::InterleaveUpper(pairs, xy_low, xy_high));
  z = hn::BitCast(d, hn::InterleaveLower(pairs, z_low, z_high));
}

/// The sum is in f64, whatever the lanes hold.
template <class D>
HWY_INLINE double sum_lanes(D d, hn::Vec<D> values) {
  if constexpr (std::is_same_v<hn::TFromD<D>, double>) {
    return hn::GetLane(hn::SumOfLanes(d, values));
  } else {
    const hn::Half<D> half;
    const hn::Repartition<double, D> wide;
    return sum_lanes(wide, hn::Add(hn::PromoteTo(wide, hn::LowerHalf(half, values)),
                                   hn::PromoteTo(wide, hn::UpperHalf(half, values))));
  }
}

#endif

/// The neighbours of one atom, a vector at a time.
template <class Real>
class Neighbours {
 public:
  using Vector = hn::Vec<Tag<Real>>;

  HWY_INLINE Neighbours(const ForceJob<Real>& job, Index atom) : job_(job), at_(job.slots[atom].at) {
    const Slot* bundle = job.lists.entries + atom / BundledLists::atoms * job.lists.room;
    next_ = bundle + (atom % BundledLists::atoms == 0 ? 0 : job.lists.ends[atom - 1]);
    end_ = bundle + job.lists.ends[atom];
  }

  HWY_INLINE bool done() const { return next_ >= end_; }

  /// Sets the vector from each neighbour to the atom, and returns 1 / r², or 0 beyond the cutoff.
  HWY_INLINE Vector next(Vector& x, Vector& y, Vector& z) {
    const Tag<Real> d;
    fetch(d, job_.slots, next_, x, y, z);
    next_ += hn::Lanes(d);
    x = hn::Sub(hn::Set(d, at_.x), x);
    y = hn::Sub(hn::Set(d, at_.y), y);
    z = hn::Sub(hn::Set(d, at_.z), z);
    const Vector squared = hn::MulAdd(z, z, hn::MulAdd(y, y, hn::Mul(x, x)));
    return hn::IfThenElseZero(hn::Lt(squared, hn::Set(d, job_.cutoff_squared)),
                              hn::Div(hn::Set(d, 1), squared));
  }

 private:
  const ForceJob<Real>& job_;
  Vec3<Real> at_;
  const Slot* next_;
  const Slot* end_;
};

template <class Real>
HWY_INLINE void accelerate(const ForceJob<Real> job, Range atoms, Vec3<Real>* accelerations) {
  const Tag<Real> d;
  for (Index atom = atoms.begin; atom < atoms.end; ++atom) {
    auto sum_x = hn::Zero(d);
    auto sum_y = hn::Zero(d);
    auto sum_z = hn::Zero(d);
    for (Neighbours<Real> neighbours(job, atom); !neighbours.done();) {
      auto x = hn::Zero(d);
      auto y = hn::Zero(d);
      auto z = hn::Zero(d);
      const auto inverse2 = neighbours.next(x, y, z);
      const auto inverse4 = hn::Mul(inverse2, inverse2);
      // The force over r is 48 (r^-6 - 1/2) r^-8.
      const auto factor =
          hn::Mul(hn::MulSub(inverse4, inverse2, hn::Set(d, Real{0.5})), hn::Mul(inverse4, inverse4));
      sum_x = hn::MulAdd(factor, x, sum_x);
      sum_y = hn::MulAdd(factor, y, sum_y);
      sum_z = hn::MulAdd(factor, z, sum_z);
    }
    const Vec3<double> sum{sum_lanes(d, sum_x), sum_lanes(d, sum_y), sum_lanes(d, sum_z)};
    accelerations[atom] = (sum * 48).as<Real>();
  }
}

template <class Real>
HWY_INLINE void find_energies(const ForceJob<Real>& job, Range atoms, double* energies) {
  const Tag<Real> d;
  for (Index atom = atoms.begin; atom < atoms.end; ++atom) {
    double sum = 0;
    for (Neighbours<Real> neighbours(job, atom); !neighbours.done();) {
      auto x = hn::Zero(d);
      auto y = hn::Zero(d);
      auto z = hn::Zero(d);
      const auto inverse2 = neighbours.next(x, y, z);
      const auto inverse6 = hn::Mul(inverse2, hn::Mul(inverse2, inverse2));
      sum += sum_lanes(d, hn::MulSub(inverse6, inverse6, inverse6));
    }
    energies[atom] = 2 * sum;
  }
}

/// The lanes that are set in each mask of 8.
constexpr auto set_lanes = [] {
  std::array<std::array<std::int32_t, 8>, 256> table{};
  for (unsigned mask = 0; mask < table.size(); ++mask) {
    int count = 0;
    for (int lane = 0; lane < 8; ++lane) {
      if ((mask >> lane & 1U) != 0) table[mask][count++] = lane;
    }
  }
  return table;
}();

/// Stores a whole vector that begins with the chosen lanes, and returns their number. Where the CPU cannot
/// compress, Highway 1.0 built by GCC copies its table to the stack at every call, which makes the
/// search several times slower.
template <class D>
HWY_INLINE Index store_chosen(D d, hn::Vec<D> values, hn::Mask<D> chosen, Slot* to) {
  if constexpr (hn::MaxLanes(D()) == 4 || hn::MaxLanes(D()) == 8) {
    std::array<std::uint8_t, 8> bits{};
    hn::StoreMaskBits(d, chosen, bits.data());
    hn::StoreU(hn::TableLookupLanes(values, hn::SetTableIndices(d, set_lanes[bits[0]].data())), d, to);
  } else {
    hn::StoreU(hn::Compress(values, chosen), d, to);
  }
  return static_cast<Index>(hn::CountTrue(d, chosen));
}

struct Run {
  Slot begin;
  Slot end;
};

/// Appends those of a run of binned atoms that are within reach, and returns the entries then used.
HWY_INLINE Index list_run(const ListJob& job, Index atom, Run run, Slot* bundle, Index used) {
  const Tag<float> d;
  const hn::RebindToUnsigned<Tag<float>> slot_tag;
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  const Vec3<float> at = job.anchors[atom];
  for (Index k = run.begin; k < run.end; k += lanes) {
    const auto x = hn::Sub(hn::Set(d, at.x), hn::LoadU(d, job.binned.x + k));
    const auto y = hn::Sub(hn::Set(d, at.y), hn::LoadU(d, job.binned.y + k));
    const auto z = hn::Sub(hn::Set(d, at.z), hn::LoadU(d, job.binned.z + k));
    const auto near =
        hn::Lt(hn::MulAdd(z, z, hn::MulAdd(y, y, hn::Mul(x, x))), hn::Set(d, job.reach * job.reach));
    const auto slots = hn::LoadU(slot_tag, job.binned.slots + k);
    const auto wanted = hn::AndNot(hn::Eq(slots, hn::Set(slot_tag, static_cast<Slot>(atom))),
                                   hn::FirstN(slot_tag, run.end - k));
    used += store_chosen(slot_tag, slots, hn::And(wanted, hn::RebindMask(slot_tag, near)),
                         bundle + std::min(used, job.lists.room - lanes));
  }
  return used;
}

Index list_bundle_here(const ListJob& shared_job, Range atoms) {
  const ListJob job = shared_job;  // Stores to the lists cannot alias a copy.
  const Tag<Slot> d;
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  const auto padding = static_cast<Index>(job.real_bytes == 8 ? hn::Lanes(Tag<double>()) : hn::Lanes(d));
  Slot* bundle = job.lists.entries + atoms.begin / BundledLists::atoms * job.lists.room;
  Index used = 0;
  for (Index atom = atoms.begin; atom < atoms.end; ++atom) {
    // All runs first: their square roots then overlap, and no mispredicted loop waits for one.
    // A row is at least as wide as the reach, so there are 3 x 3, or 4 x 4 by rounding.
    std::array<Run, 16> runs;
    int count = 0;
    job.grid.for_each_run(job.anchors[atom], job.reach, [&](int first, int end) {
      runs.at(count++) = {job.starts[first], job.starts[end]};
    });
    for (int run = 0; run < count; ++run) used = list_run(job, atom, runs[run], bundle, used);
    hn::StoreU(hn::Set(d, job.spare), d, bundle + std::min(used, job.lists.room - lanes));
    used = (used + padding - 1) & -padding;
    job.lists.ends[atom] = static_cast<std::uint32_t>(used);
  }
  return used + lanes;
}

// Highway 1.0 dispatches no templates.
void accelerate_f64(const ForceJob<double>& job, Range atoms, Vec3<double>* accelerations) {
  accelerate(job, atoms, accelerations);
}
void accelerate_f32(const ForceJob<float>& job, Range atoms, Vec3<float>* accelerations) {
  accelerate(job, atoms, accelerations);
}
void find_energies_f64(const ForceJob<double>& job, Range atoms, double* energies) {
  find_energies(job, atoms, energies);
}
void find_energies_f32(const ForceJob<float>& job, Range atoms, double* energies) {
  find_energies(job, atoms, energies);
}
const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace scalelab::lj::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scalelab::lj {

HWY_EXPORT(list_bundle_here);
HWY_EXPORT(accelerate_f64);
HWY_EXPORT(accelerate_f32);
HWY_EXPORT(find_energies_f64);
HWY_EXPORT(find_energies_f32);
HWY_EXPORT(target_name);

Index list_bundle(const ListJob& job, Range atoms) {
  return HWY_DYNAMIC_DISPATCH(list_bundle_here)(job, atoms);
}

template <class Real>
void accelerate_atoms(const ForceJob<Real>& job, Range atoms, Vec3<Real>* accelerations) {
  if constexpr (std::is_same_v<Real, double>) {
    HWY_DYNAMIC_DISPATCH(accelerate_f64)(job, atoms, accelerations);
  } else {
    HWY_DYNAMIC_DISPATCH(accelerate_f32)(job, atoms, accelerations);
  }
}

template <class Real>
void find_atom_energies(const ForceJob<Real>& job, Range atoms, double* energies) {
  if constexpr (std::is_same_v<Real, double>) {
    HWY_DYNAMIC_DISPATCH(find_energies_f64)(job, atoms, energies);
  } else {
    HWY_DYNAMIC_DISPATCH(find_energies_f32)(job, atoms, energies);
  }
}

std::string simd_target_name() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

template void accelerate_atoms(const ForceJob<double>&, Range, Vec3<double>*);
template void accelerate_atoms(const ForceJob<float>&, Range, Vec3<float>*);
template void find_atom_energies(const ForceJob<double>&, Range, double*);
template void find_atom_energies(const ForceJob<float>&, Range, double*);

}  // namespace scalelab::lj
#endif
