#pragma once

#include "core/growing_buffer.hpp"
#include "kernels/nbody/leapfrog_moves.hpp"
#include "kernels/nbody_tree/curve_order.hpp"
#include "kernels/nbody_tree/mailbox.hpp"
#include "kernels/nbody_tree/partition_point.hpp"
#include "kernels/nbody_tree/place.hpp"

// CurveOrder for either device. `Loops` is described in tree_kernels.hpp.

namespace scalelab::nbody {

/// A rank's own bodies after their drift, and then those that arrived from other ranks.
template <class Real>
struct Migrants {
  StateArrays<Real> state;
  const Index* ids;
  Real dt;
  Index own;
  const Migrant<Real>* arrived;

  constexpr Migrant<Real> operator[](Index i) const {
    if (i >= own) return arrived[i - own];
    const Vector3<Real> velocity = state.half_kicked(i, dt);
    return {state.drifted(i, velocity, dt), velocity, ids[i]};
  }
};

template <class Real>
struct BoxOfMigrant {
  Migrants<Real> migrants;

  /// Joining it to an empty box drops a NaN.
  constexpr Box<Real> operator()(Index i) const {
    const Vector3<Real> position = migrants[i].body.position;
    return JoinBoxes()(Box<Real>{}, {position, position});
  }
};

template <class Real>
struct FindPlace {
  const std::uint16_t* table;
  Cube cube;
  Migrants<Real> migrants;
  Index first_migrant;
  Place* places;
  std::uint64_t* low_words;

  constexpr void operator()(Index k) const {
    const Index migrant = first_migrant + k;
    const Key key = hilbert_key(table, cube, migrants[migrant].body.position.template as<double>());
    places[k] = Place::of(key, migrant);
    low_words[migrant] = key.low;
  }
};

/// Places in order.
struct SortedPlaces {
  const Place* places;
  Index count;
  PlaceOrder order;

  constexpr Key key(Index i) const { return order.key_of(places[i]); }
  /// The k-th of `parts` that are about equally long.
  constexpr Range part(Index k, Index parts) const { return {k * count / parts, (k + 1) * count / parts}; }
  constexpr Index count_before(Place place) const {
    return partition_point({0, count}, [&](Index i) { return order(places[i], place); });
  }
};

/// A stretch's work is summed in so many pieces, each by one thread.
inline constexpr Index pieces_in_stretch = 128;

struct SumPiece {
  SortedPlaces sorted;
  const Interactions* work;
  Index* sums;

  constexpr void operator()(Index k) const {
    const Range piece = sorted.part(k, stretches_of_rank * pieces_in_stretch);
    Index sum = piece.size();
    for (Index i = piece.begin; i < piece.end; ++i) sum += work[sorted.places[i].migrant];
    sums[k] = sum;
  }
};

struct MeasureStretch {
  SortedPlaces sorted;
  const Index* piece_sums;
  Stretch* stretches;

  constexpr void operator()(Index k) const {
    Index work = 0;
    for (Index piece = 0; piece < pieces_in_stretch; ++piece)
      work += piece_sums[k * pieces_in_stretch + piece];
    const Range stretch = sorted.part(k, stretches_of_rank);
    stretches[k] = {sorted.key((stretch.begin + stretch.end) / 2), work};
  }
};

struct CountBefore {
  SortedPlaces sorted;
  const Key* keys;
  Index* before;

  constexpr void operator()(Index k) const {
    const Key key = keys[k];
    before[k] = partition_point({0, sorted.count}, [&](Index i) { return sorted.key(i) < key; });
  }
};

template <class Real>
struct PackEmigrant {
  const Place* places;
  Range staying;
  Migrants<Real> migrants;
  Migrant<Real>* leaving;

  constexpr void operator()(Index k) const {
    leaving[k] = migrants[places[k < staying.begin ? k : k + staying.size()].migrant];
  }
};

/// Merges on the way: a body goes after those of its own list and those of the other that come before it.
template <class Real>
struct UnpackMigrant {
  SortedPlaces stayed;
  SortedPlaces arrived;
  Migrants<Real> migrants;
  StateArrays<Real> state;
  Index* ids;
  Interactions* work;
  Key* keys;

  constexpr void operator()(Index k) const {
    // Arrivals have the longer search, so they go first.
    if (k < arrived.count) return unpack(arrived.places[k], k + stayed.count_before(arrived.places[k]));
    const Place place = stayed.places[k - arrived.count];
    unpack(place, k - arrived.count + arrived.count_before(place));
  }

  constexpr void unpack(Place place, Index i) const {
    const Migrant<Real> migrant = migrants[place.migrant];
    keys[i] = stayed.order.key_of(place);
    state.bodies[i] = migrant.body;
    state.velocities[i] = migrant.velocity;
    state.accelerations[i] = {};
    ids[i] = migrant.id;
    work[i] = 0;
  }
};

template <class Real, class Loops>
class CurveOrderOn final : public CurveOrder<Real> {
 public:
  explicit CurveOrderOn(Device& device) : device_(device), loops_(device) { table_.assign(hilbert_table()); }

  void sort(Departure<Real> departure, const Cube& cube) override {
    departure_ = departure;
    cube_ = cube;
    staying_ = {0, departure.ids.size()};
    arrived_places_.resize(0);
    low_words_.resize(0);
    sort_next(own_places_.resize(staying_.size()));
  }

  Survey<Real> survey(View<const Interactions> work) override {
    if (staying_.empty()) return {};
    loops_.bound(staying_.size(), BoxOfMigrant<Real>{migrants()}, box_.room_for(1));
    Stretch* const stretches = stretches_.room_for(work.empty() ? 0 : stretches_of_rank);
    if (!work.empty()) {
      const View<Index> sums = piece_sums_.resize(stretches_of_rank * pieces_in_stretch);
      loops_.for_each(sums.size(), SumPiece{stayed(), work.address(), sums.address()});
      loops_.for_each(stretches_of_rank, MeasureStretch{stayed(), sums.address(), stretches});
    }
    Survey<Real> survey{box_.collect().front()};
    std::ranges::copy(stretches_.collect(), survey.stretches.begin());
    return survey;
  }

  std::vector<Index> count_before(std::span<const Key> keys) override {
    loops_.for_each(std::ssize(keys),
                    CountBefore{stayed(), cuts_.post(keys), counts_.room_for(std::ssize(keys))});
    const std::span<const Index> counts = counts_.collect();
    return {counts.begin(), counts.end()};
  }

  View<const Migrant<Real>> pack_emigrants(Range staying) override {
    staying_ = staying;
    const View<Migrant<Real>> leaving = leaving_.resize(own_places_.size() - staying.size());
    loops_.for_each(leaving.size(),
                    PackEmigrant<Real>{own_places_.view().address(), staying, migrants(), leaving.address()});
    return leaving;
  }

  View<Migrant<Real>> make_room(Index arriving) override { return arrived_.resize(arriving); }

  void sort_immigrants() override { sort_next(arrived_places_.resize(arrived_.size())); }

  Index size() const override { return staying_.size() + arrived_places_.size(); }

  void unpack(StateView<Real> state, View<Index> ids, View<Interactions> work) override {
    require_same_size(ids.size(), size());
    loops_.for_each(size(), UnpackMigrant<Real>{stayed(), sorted(arrived_places_.view()), migrants(),
                                                StateArrays<Real>::of(state), ids.address(), work.address(),
                                                keys_.resize(size()).address()});
  }

  View<const Key> keys() const override { return keys_.view(); }

 private:
  Migrants<Real> migrants() const {
    return {StateArrays<Real>::of(departure_.state), departure_.ids.address(),
            static_cast<Real>(departure_.dt), departure_.ids.size(), arrived_.view().address()};
  }

  PlaceOrder order() const { return {low_words_.view().address()}; }
  SortedPlaces sorted(View<const Place> places) const { return {places.address(), places.size(), order()}; }
  SortedPlaces stayed() const { return sorted(own_places_.view().slice(staying_)); }

  /// Fills `places` with those of the next migrants, in order.
  void sort_next(View<Place> places) {
    if (places.empty()) return;
    const Index first = low_words_.size();
    low_words_.resize(narrow<int>(first + places.size()), first);
    loops_.for_each(places.size(), FindPlace<Real>{table_.view().address(), cube_, migrants(), first,
                                                   places.address(), low_words_.view().address()});
    loops_.sort(places, order());
  }

  Device& device_;
  Loops loops_;
  Departure<Real> departure_{};
  Cube cube_;
  /// The part of `own_places_` that the rank keeps.
  Range staying_;
  GrowingBuffer<std::uint16_t> table_{device_};
  GrowingBuffer<Migrant<Real>> arrived_{device_};
  GrowingBuffer<Migrant<Real>> leaving_{device_};
  GrowingBuffer<Place> own_places_{device_};
  GrowingBuffer<Place> arrived_places_{device_};
  GrowingBuffer<std::uint64_t> low_words_{device_};
  GrowingBuffer<Key> keys_{device_};
  GrowingBuffer<Index> piece_sums_{device_};
  Mailbox<Box<Real>> box_{device_};
  Mailbox<Stretch> stretches_{device_};
  Mailbox<Key> cuts_{device_};
  Mailbox<Index> counts_{device_};
};

}  // namespace scalelab::nbody
