#pragma once

#include <cub/block/block_reduce.cuh>

#include "kernels/lj/gpu_select.cuh"
#include "kernels/lj/gpu_sort.cuh"

namespace scalelab::lj {

/// The first threads move atoms. The rest pack ghosts, and repeat their atoms' drifts to save a launch.
template <class Real>
struct DriftAll {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 4;
  Index atoms;
  DriftAtom<Real> move;
  Index ghosts;
  PackGhost<Real> pack;
  float* motion;
  /// The next drift's motion is cleared meanwhile.
  float* next_motion;

  struct Larger {
    __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
  };

  __device__ void operator()() const {
    const Index i = thread_index();
    if (i == 0) *next_motion = 0;
    float own = 0;
    if (i < atoms) {
      own = move(i);
    } else if (const Index ghost = i - atoms; ghost < ghosts) {
      pack.put(ghost, move.leapfrog.next_position(pack.picks[ghost].slot));
    }
    using BlockReduce = cub::BlockReduce<float, threads>;
    __shared__ typename BlockReduce::TempStorage storage;
    const float most = BlockReduce(storage).Reduce(own, Larger{});
    if (threadIdx.x == 0) raise_to(motion, most);
  }
};

/// Writes straight to the host's memory, which saves a copy and two waits for the stream.
struct PostCounts {
  CountSorted count;
  SortedAtoms* counts;

  __device__ void operator()(Index i) const { counts[i] = count(); }
};

/// The loops of KernelsOn, with CUDA. Their results do not depend on the order in which threads run.
class GpuLoops {
 public:
  explicit GpuLoops(Device& device)
      : launcher_(device),
        scan_(launcher_),
        select_(launcher_, scan_),
        sort_(launcher_, scan_),
        motions_(device, 2),
        counts_(device, 1, MemorySpace::staging) {
    fill_zero(device, motions_.view());
  }

  GpuLauncher& launcher() { return launcher_; }
  std::unique_ptr<Stopwatch> make_stopwatch() { return std::make_unique<ErrandStopwatch>(launcher_); }

  template <class Rule>
  void for_each(Index count, const Rule& rule) {
    launch_for_each(launcher_, count, rule);
  }

  SortedAtoms count(const CountSorted& rule) {
    SortedAtoms* counts = counts_.view().address();
    *counts = {unwritten<Index>, unwritten<Index>};
    for_each(1, PostCounts{rule, counts});
    return {launcher_.await(&counts->all), launcher_.await(&counts->interior)};
  }

  template <class Real>
  void drift(Index atoms, const DriftAtom<Real>& move, Index ghosts, const PackGhost<Real>& pack,
             bool keeps_motion) {
    if (!keeps_motion) turn_ = 1 - turn_;
    float* next_motion = motions_.view().address() + (1 - turn_);
    launcher_.launch(std::max<Index>(atoms + ghosts, 1),
                     DriftAll<Real>{atoms, move, ghosts, pack, motion().address(), next_motion});
  }
  View<float> motion() { return motions_.view().slice(turn_, 1); }
  void post_motion() { launcher_.post(motion().address()); }
  float take_motion() { return launcher_.collect(); }

  template <class Real>
  void select(const Router<Real>& router, Range candidates, GrowingBuffer<Pick>& picks,
              std::span<Index> counts) {
    select_(router, candidates, picks, counts);
  }

  template <class KeyOf, class Put>
  void sort(Index count, const KeyOf& key_of, View<Slot> starts, const Put& put) {
    sort_(count, key_of, starts, put);
  }

 private:
  GpuLauncher launcher_;
  GpuScan scan_;
  GpuSelect select_;
  GpuSort sort_;
  Buffer<float> motions_;
  Buffer<SortedAtoms> counts_;
  int turn_ = 0;
};

}  // namespace scalelab::lj
