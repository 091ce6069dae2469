#include "workloads/search/neighbour_check.hpp"

#include <cmath>

#include "core/random.hpp"
#include "decomposition/partition.hpp"

namespace scalelab::search {
namespace {

constexpr std::uint64_t sample_stream = 2;
/// Shared out among the ranks; each takes at least one.
constexpr Index sampled_queries = 16;
/// Bounds the memory of the check, to a few megabytes.
constexpr Index claims_at_once = Index{1} << 16;

/// An entry of a query's list.
struct Claim {
  Index query;
  Neighbour neighbour;
};

bool is_well_formed(std::span<const Neighbour> list, Index base) {
  std::vector<Index> ids;
  for (const Neighbour& neighbour : list) {
    if (neighbour.id < 0 || neighbour.id >= base || !std::isfinite(neighbour.distance)) return false;
    ids.push_back(neighbour.id);
  }
  std::ranges::sort(ids);
  return std::is_sorted(list.begin(), list.end()) && std::ranges::adjacent_find(ids) == ids.end();
}

template <class Real>
class NeighbourCheck {
 public:
  NeighbourCheck(const SearchSetup& setup, const LocalAnswer<Real>& local, Group& world)
      : setup_(setup), local_(local), world_(world), shards_(setup.base, world.size()) {}

  /// Either sum is within (dim + 2) u of the true distance, since no term is negative.
  double limit() const { return 2 * static_cast<double>(setup_.dim + 3) * unit_roundoff<double>; }

  std::span<const Neighbour> list(Index own) const { return local_.lists.subspan(own * setup_.k, setup_.k); }

  bool all_well_formed() const {
    Index malformed = 0;
#pragma omp parallel for schedule(static) reduction(+ : malformed)
    for (Index own = 0; own < local_.own_queries.size(); ++own) {
      malformed += is_well_formed(list(own), setup_.base) ? 0 : 1;
    }
    return world_.sum(static_cast<double>(malformed)) == 0;
  }

  /// The rank that holds a listed vector measures its distance again.
  double worst_listed_distance() const {
    const Index at_once = ceil_div(claims_at_once, setup_.k);
    double worst = 0;
    for (Index first = 0; first < ceil_div(setup_.queries, world_.size()); first += at_once) {
      std::vector<std::vector<Claim>> outgoing(world_.size());
      for (Index own = first; own < std::min(first + at_once, local_.own_queries.size()); ++own) {
        address_claims(own, outgoing);
      }
      const std::vector<Claim> claims = world_.redistribute(outgoing);
#pragma omp parallel for schedule(static) reduction(max : worst)
      for (const Claim& claim : claims) {
        const double distance = plain_distance(claim.query, claim.neighbour.id);
        worst = std::max(worst, std::abs(shortfall(distance, claim.neighbour.distance)));
      }
    }
    return worst;
  }

  /// Every rank looks through its shard for a vector that belongs in a sampled list and is not there.
  double worst_omission() const {
    std::vector<Claim> own_last;
    std::vector<std::vector<Claim>> outgoing(world_.size());
    for (const Index own : own_sample()) {
      own_last.push_back({local_.own_queries.begin + own, list(own).back()});
      address_claims(own, outgoing);
    }
    std::vector<std::pair<Index, Index>> listed;
    for (const Claim& claim : world_.redistribute(outgoing))
      listed.emplace_back(claim.query, claim.neighbour.id);
    std::ranges::sort(listed);
    std::vector<Claim> lasts;
    for (const auto& some : world_.gather_lists(own_last))
      lasts.insert(lasts.end(), some.begin(), some.end());

    double worst = 0;
#pragma omp parallel for schedule(static) reduction(max : worst)
    for (Index id = local_.ids.begin; id < local_.ids.end; ++id) {
      for (const Claim& last : lasts) {
        const double lead = shortfall(plain_distance(last.query, id), last.neighbour.distance);
        if (lead < -limit() || std::ranges::binary_search(listed, std::pair(last.query, id))) continue;
        worst = std::max(worst, lead > limit() ? lead : near_tie_error(last, id));
      }
    }
    return worst;
  }

 private:
  const Real* vector(Index id) const { return &local_.base[(id - local_.ids.begin) * setup_.dim]; }
  const Real* query(Index index) const { return &local_.queries[index * setup_.dim]; }

  /// Shares no code with the kernels.
  double plain_distance(Index query_index, Index id) const {
    const Real* const a = query(query_index);
    const Real* const b = vector(id);
    double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(8)
    for (Index j = 0; j < setup_.dim; ++j) {
      const double difference = static_cast<double>(a[j]) - static_cast<double>(b[j]);
      sum += difference * difference;
    }
    return sum;
  }

  /// How far `distance` is below `claimed`, relatively. The smallest normal number allows for underflow.
  static double shortfall(double distance, double claimed) {
    return (claimed - distance) / (std::max(distance, claimed) + std::numeric_limits<double>::min());
  }

  /// Too close for independent arithmetic to tell, so the defining sum and the id decide.
  double near_tie_error(const Claim& last, Index id) const {
    const Neighbour omitted{squared_distance(vector(id), query(last.query), setup_.dim), id};
    return omitted < last.neighbour ? HUGE_VAL : 0;
  }

  void address_claims(Index own, std::vector<std::vector<Claim>>& outgoing) const {
    for (const Neighbour& neighbour : list(own)) {
      outgoing[shards_.owner(neighbour.id)].push_back({local_.own_queries.begin + own, neighbour});
    }
  }

  /// One at random from each of some equal parts of the rank's queries.
  std::vector<Index> own_sample() const {
    const Index count = std::min(local_.own_queries.size(), ceil_div(sampled_queries, world_.size()));
    const RandomStream random(setup_.seed, sample_stream);
    std::vector<Index> sample(count);
    for (Index i = 0; i < count; ++i) {
      const Range part = BlockPartition(local_.own_queries.size(), count).range(i);
      sample[i] = part.begin + static_cast<Index>(random.bits(local_.own_queries.begin + i) % part.size());
    }
    return sample;
  }

  const SearchSetup& setup_;
  const LocalAnswer<Real>& local_;
  Group& world_;
  BlockPartition shards_;
};

}  // namespace

template <class Real>
Findings check_neighbours(const SearchSetup& setup, const LocalAnswer<Real>& local, Group& world) {
  const NeighbourCheck<Real> check(setup, local, world);
  Findings findings{.check = {.error = HUGE_VAL,
                              .limit = check.limit(),
                              .method = "relative error of every listed squared distance, and lead of any "
                                        "vector missing from a sampled list; limit 2 (dim + 3) 2^-53"}};
  if (!check.all_well_formed()) return findings;
  const double listed = check.worst_listed_distance();
  findings.check.error = world.max(std::max(listed, check.worst_omission()));

  double nearest = 0;
  double last = 0;
  for (Index own = 0; own < local.own_queries.size(); ++own) {
    nearest += std::sqrt(check.list(own).front().distance);
    last += std::sqrt(check.list(own).back().distance);
  }
  findings.results["mean_nearest_distance"] = world.sum(nearest) / static_cast<double>(setup.queries);
  findings.results["mean_kth_distance"] = world.sum(last) / static_cast<double>(setup.queries);
  return findings;
}

template Findings check_neighbours(const SearchSetup&, const LocalAnswer<float>&, Group&);
template Findings check_neighbours(const SearchSetup&, const LocalAnswer<double>&, Group&);

}  // namespace scalelab::search
