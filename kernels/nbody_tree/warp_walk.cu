#include "kernels/nbody_tree/warp_walk.cuh"

#include <cuda_pipeline.h>

#include "kernels/nbody_tree/cell_stack.cuh"
#include "kernels/nbody_tree/group_sums.cuh"

// A warp walks a tree for one group. In each turn its lanes test one cell each, and queue the far cells
// and the bodies of the opened leaves. The queues are emptied in batches that give every lane as much to do.

namespace scalelab::nbody {
namespace {

constexpr int most_warps_on_group = 4;
/// The registers are rationed so that a multiprocessor holds this many warps.
template <class Real>
constexpr int resident_warps = sizeof(Real) == 4 ? 20 : 16;
/// A lane takes so many sources at a time, for arithmetic that need not wait for itself.
template <class Real>
constexpr int cells_at_once = sizeof(Real) == 4 ? 2 : 1;
template <class Real>
constexpr int bodies_at_once = 2 * cells_at_once<Real>;

template <class Real>
struct WarpMemory {
  static constexpr int body_room = 2048 / sizeof(PointMass<Real>);

  Multipole<Real> cells[walk_lanes + cells_at_once<Real> * squads<Real>];
  PointMass<Real> bodies[body_room];
  unsigned stack[CellStack::capacity];
  Vector3<double> sums[gpu_tree.largest_group];
  Interactions terms;
};

/// Starts a copy to shared memory, for which nothing waits until `finish_copies`.
template <class T>
__device__ void start_copy(T* to, const T* from) {
#pragma unroll
  for (int word = 0; word < sizeof(T) / sizeof(uint4); ++word)
    __pipeline_memcpy_async(reinterpret_cast<uint4*>(to) + word, reinterpret_cast<const uint4*>(from) + word,
                            sizeof(uint4));
}

__device__ void finish_copies() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

/// Where several warps walk for one group, each tests every cell and keeps its share of the sources.
template <class Real, bool potential>
class WarpWalk {
 public:
  __device__ WarpWalk(const Walk<Real>& walk, int group, WarpMemory<Real>& memory)
      : walk_(walk),
        memory_(memory),
        group_(group),
        box_(walk.own_extents[group].box),
        sums_(members(), member_count(), walk.softening_squared, memory.sums) {}

  __device__ void run() {
    descend(walk_.cells, walk_.bodies);
    finish_copies();
    empty_queue<1>(memory_.cells, queued_cells_);
    empty_queue<1>(memory_.bodies, queued_bodies_);
    if (is_own_tree() && threadIdx.y == 0) sums_.template meet<1, true>(members(), member_count());
    const Interactions terms = sums_.finish();
    if (own_lane() == 0) memory_.terms = terms;
  }

 private:
  __device__ const PointMass<Real>* members() const {
    return walk_.own_bodies + walk_.own_extents[group_].bodies.begin;
  }
  __device__ int member_count() const { return walk_.own_extents[group_].bodies.size(); }
  __device__ bool is_own_tree() const { return walk_.cells == walk_.own_cells; }

  __device__ void descend(const Cell<Real>* cells, const PointMass<Real>* bodies) {
    const int own = is_own_tree() ? group_ : -1;
    CellStack stack(memory_.stack);
    stack.push(0, own_lane() == 0 ? 1 : 0);
    do {
      const int index = stack.pop();
      const Cell<Real> cell = cells[max(index, 0)];
      const bool is_tested = index >= 0 && index != own;
      const bool is_kept = is_tested && (index & (blockDim.y - 1)) == threadIdx.y;
      const bool is_far = cell.is_far_from(box_);
      stack.push(cell.first, is_tested && !is_far && !cell.is_leaf ? cell.count : 0);
      queue_cell_if(is_kept && is_far, cell.pole);
      queue_bodies_if(is_kept && !is_far && cell.is_leaf, bodies, cell.first, cell.count);
      if (queued_cells_ >= cells_at_once<Real> * squads<Real>)
        empty_queue<cells_at_once<Real>>(memory_.cells, queued_cells_);
    } while (!stack.empty());
  }

  __device__ void queue_cell_if(bool is_wanted, const Multipole<Real>& pole) {
    const unsigned wanted = __ballot_sync(whole_warp, is_wanted);
    if (is_wanted) memory_.cells[queued_cells_ + place_among(wanted)] = pole;
    queued_cells_ += __popc(wanted);
  }

  __device__ void queue_bodies_if(bool is_wanted, const PointMass<Real>* bodies, int first, int count) {
    for (unsigned leaves = __ballot_sync(whole_warp, is_wanted); leaves != 0; leaves &= leaves - 1) {
      if (queued_bodies_ > WarpMemory<Real>::body_room - gpu_tree.largest_leaf) {
        finish_copies();
        empty_queue<bodies_at_once<Real>>(memory_.bodies, queued_bodies_);
      }
      const int holder = __ffs(leaves) - 1;
      const PointMass<Real>* const leaf = bodies + __shfl_sync(whole_warp, first, holder);
      const unsigned size = __shfl_sync(whole_warp, count, holder);
      if (own_lane() < size) start_copy(memory_.bodies + queued_bodies_ + own_lane(), leaf + own_lane());
      queued_bodies_ += size;
    }
  }

  /// Unless the lanes take one at a time, the few sources that do not share out evenly stay at the front.
  template <int at_once, class Source>
  __device__ void empty_queue(const Source* queue, unsigned& size) {
    const unsigned staying = at_once == 1 ? 0 : size % (at_once * squads<Real>);
    __syncwarp();
    sums_.template meet<at_once>(queue + staying, size - staying);
    __syncwarp();
    size = staying;
  }

  const Walk<Real>& walk_;
  WarpMemory<Real>& memory_;
  int group_;
  Box<Real> box_;
  GroupSums<Real, potential> sums_;
  unsigned queued_cells_ = 0;
  unsigned queued_bodies_ = 0;
};

/// Two walks may add to a body at once. Its sum starts at zero, so their order does not change a bit.
struct AddAtomically {
  template <class T>
  __device__ void operator()(T& total, T term) const {
    atomicAdd(&total, term);
  }
};

/// Adds up the warps' sums in a fixed order, so that a run repeats to the bit.
template <class Real>
__device__ void store_sums(const Walk<Real>& walk, int group, const WarpMemory<Real>* memories) {
  const Range members = walk.own_extents[group].bodies;
  for (int i = threadIdx.y * walk_lanes + own_lane(); i < members.size(); i += blockDim.y * walk_lanes) {
    Vector3<double> sum{};
    Interactions terms = 0;
    for (int warp = 0; warp < blockDim.y; ++warp) {
      sum += memories[warp].sums[i];
      terms += memories[warp].terms;
    }
    walk.add_to(members.begin + i, sum, terms, AddAtomically{});
  }
}

template <class Real, bool potential>
__global__ void __launch_bounds__(most_warps_on_group* walk_lanes, resident_warps<Real> / most_warps_on_group)
    walk_groups(const __grid_constant__ Walk<Real> walk, const __grid_constant__ WalkSchedule schedule) {
  extern __shared__ uint4 block_memory[];
  auto* const memories = reinterpret_cast<WarpMemory<Real>*>(block_memory);
  __shared__ int claimed;
  const bool is_claiming = own_lane() == 0 && threadIdx.y == 0;
  if (is_claiming) claimed = schedule.claim(true);
  while (true) {
    __syncthreads();
    const int group = claimed;
    if (group < 0) return;
    WarpWalk<Real, potential>(walk, group, memories[threadIdx.y]).run();
    __syncthreads();
    store_sums(walk, group, memories);
    if (is_claiming) claimed = schedule.claim(false);
  }
}

/// What `waiting` is given from now on runs after what `first` has been given so far.
void wait_for(cudaStream_t first, cudaStream_t waiting) {
  check_cuda(cudaStreamWaitEvent(waiting, mark_stream(first).get()), "ordering streams");
}

}  // namespace

template <class Real>
void GpuWalker::launch(const Walk<Real>& walk, WalkSchedule schedule, int waves, cudaStream_t stream) {
  const Index cells = groups_.cell_count();
  const Index wave = Index{resident_warps<Real>} * device_->properties().multiProcessorCount;
  // About one cell in so many is a group.
  constexpr Index cells_per_group = 2 * shape.largest_group / shape.largest_leaf;
  // A small tree gets several warps for each group, until they fill the GPU one and a half times.
  int warps = 1;
  while (warps < most_warps_on_group && 2 * warps * cells / cells_per_group < 3 * wave) warps *= 2;

  const auto kernel = walk.potentials != nullptr ? walk_groups<Real, true> : walk_groups<Real, false>;
  kernel<<<narrow<int>(waves * std::min(wave / warps, cells)), dim3(walk_lanes, warps),
           warps * sizeof(WarpMemory<Real>), stream>>>(walk, schedule);
  check_launch("walk_groups");
}

template <class Real>
void GpuWalker::head_start(const Walk<Real>& walk) {
  fill_zero(*device_, early_claims());
  wait_for(device_->stream(), side_stream_.get());
  // Blocks leave the spared multiprocessors at once, so those are handed more than their share.
  launch(walk, {groups_.order(), early_claims().address(), spared_multiprocessors(*device_), false}, 2,
         side_stream_.get());
  stage_ = Stage::late;
}

template <class Real>
void GpuWalker::operator()(const Walk<Real>& walk) {
  if (stage_ == Stage::late) {
    launch(walk, {groups_.order(), early_claims().address(), 0, true}, 1, device_->stream());
    stage_ = Stage::closing;
    return;
  }
  fill_zero(*device_, plain_claims());
  launch(walk, {groups_.order(), plain_claims().address(), 0, false}, 1, device_->stream());
  if (stage_ == Stage::closing) wait_for(side_stream_.get(), device_->stream());
  stage_ = Stage::plain;
}

template void GpuWalker::head_start(const Walk<double>&);
template void GpuWalker::head_start(const Walk<float>&);
template void GpuWalker::operator()(const Walk<double>&);
template void GpuWalker::operator()(const Walk<float>&);

}  // namespace scalelab::nbody
