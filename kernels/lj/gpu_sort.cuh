#pragma once

#include "core/growing_buffer.hpp"
#include "kernels/lj/atoms.hpp"
#include "kernels/lj/gpu_scan.cuh"

namespace scalelab::lj {

template <class KeyOf>
struct CountKey {
  KeyOf key_of;
  std::uint32_t* keys;
  Slot* counts;

  __device__ void operator()(Index i) const {
    const std::uint32_t key = key_of(i);
    keys[i] = key;
    atomicAdd(counts + key, 1);
  }
};

struct WriteStart {
  Slot* starts;

  __device__ void operator()(Index key, Slot start) const { starts[key] = start; }
};

/// Fills each key's run in any order, and so takes the counts back to zero for the next sort.
struct JoinRun {
  const std::uint32_t* keys;
  const Slot* starts;
  Slot* counts;
  Slot* runs;

  __device__ void operator()(Index i) const {
    const std::uint32_t key = keys[i];
    runs[starts[key] + atomicSub(counts + key, 1) - 1] = static_cast<Slot>(i);
  }
};

/// Each slot counts the smaller ones in its run. A run is one cell, so listing neighbours costs more.
template <class Put>
struct OrderRun {
  const std::uint32_t* keys;
  std::uint32_t last_key;
  const Slot* starts;
  const Slot* runs;
  Put put;

  __device__ void operator()(Index i) const {
    const Slot slot = runs[i];
    const std::uint32_t key = keys[slot];
    Index place = i;
    if (key != last_key) {
      place = starts[key];
      for (Slot other = starts[key]; other < starts[key + 1]; ++other) place += runs[other] < slot ? 1 : 0;
    }
    put(place, slot);
  }
};

/// A counting sort: a cell holds about one atom, and a radix sort takes several times the launches.
class GpuSort {
 public:
  GpuSort(GpuLauncher& launcher, GpuScan& scan)
      : launcher_(launcher), scan_(scan), keys_(launcher.device()), runs_(launcher.device()) {}

  template <class KeyOf, class Put>
  void operator()(Index count, const KeyOf& key_of, View<Slot> starts, const Put& put) {
    if (counts_.size() < starts.size()) {
      counts_ = Buffer<Slot>(launcher_.device(), starts.size());
      fill_zero(launcher_.device(), counts_.view());
    }
    const auto last_key = narrow<std::uint32_t>(starts.size() - 1);
    std::uint32_t* keys = keys_.resize(count).address();
    Slot* runs = runs_.resize(count).address();
    Slot* counts = counts_.view().address();
    launch_for_each(launcher_, count, CountKey<KeyOf>{key_of, keys, counts});
    scan_(counts, last_key, WriteStart{starts.address()});
    launch_for_each(launcher_, count, JoinRun{keys, starts.address(), counts, runs});
    launch_for_each(launcher_, count, OrderRun<Put>{keys, last_key, starts.address(), runs, put});
  }

 private:
  GpuLauncher& launcher_;
  GpuScan& scan_;
  GrowingBuffer<std::uint32_t> keys_;
  GrowingBuffer<Slot> runs_;
  Buffer<Slot> counts_;
};

}  // namespace scalelab::lj
