#include "workloads/search_keys/position_check.hpp"

#include "decomposition/partition.hpp"

namespace scalelab::keys {
namespace {

/// An answer on its way to the rank that holds the key at its position, or the last key.
struct Claim {
  Index position;
  Key query;
};

/// The queries whose claims travel at once.
constexpr Index claims_at_once = Index{1} << 17;

struct Tally {
  Index wrong = 0;
  Index present = 0;
};

/// `key_before` is the one before this rank's first, which is at `held.begin`.
Tally judge_claims(std::span<const Claim> claims, Range held, Key key_before, std::span<const Key> keys) {
  Index wrong = 0;
  Index present = 0;
#pragma omp parallel for schedule(static) reduction(+ : wrong, present)
  for (const Claim& claim : claims) {
    const Index at = claim.position - held.begin;
    const bool is_at_end = claim.position == held.end;
    const bool follows_lower = claim.position == 0 || (at == 0 ? key_before : keys[at - 1]) < claim.query;
    wrong += static_cast<Index>(!follows_lower || (!is_at_end && keys[at] < claim.query));
    present += static_cast<Index>(!is_at_end && keys[at] == claim.query);
  }
  return {wrong, present};
}

}  // namespace

Findings check_positions(Index all_keys, const LocalPositions& local, Group& world) {
  const BlockPartition holders(all_keys, world.size());
  const std::vector<Key> last_keys = world.gather(local.keys.empty() ? Key{0} : local.keys.back());
  const Key key_before = world.is_root() ? 0 : last_keys[world.rank() - 1];
  const Index own_queries = std::ssize(local.queries);
  const auto most_queries = static_cast<Index>(world.max(static_cast<double>(own_queries)));

  Tally total;
  std::vector<std::vector<Claim>> outgoing(world.size());
  for (Index first = 0; first < most_queries; first += claims_at_once) {
    for (auto& claims : outgoing) claims.clear();
    for (Index i = first; i < std::min(own_queries, first + claims_at_once); ++i) {
      const Index position = local.positions[i];
      if (position < 0 || position > all_keys) {
        ++total.wrong;
      } else {
        outgoing[holders.owner(std::min(position, all_keys - 1))].push_back({position, local.queries[i]});
      }
    }
    const Tally tally =
        judge_claims(world.redistribute(outgoing), holders.range(world.rank()), key_before, local.keys);
    total.wrong += tally.wrong;
    total.present += tally.present;
  }
  return {
      .check = {.error = world.sum(static_cast<double>(total.wrong)),
                .limit = 0,
                .method = "queries, of all, whose position p lacks key[p - 1] < query <= key[p]; limit 0"},
      .results = {{"queries_present", world.sum(static_cast<double>(total.present))}}};
}

double position_check_bytes(Index own_queries) {
  return static_cast<double>(3 * bytes_of<Claim> * std::min(own_queries, claims_at_once));
}

}  // namespace scalelab::keys
