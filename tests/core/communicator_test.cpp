#include <array>
#include <cmath>
#include <cstring>
#include <numeric>
#include <thread>

#include "backends/direct_transport.hpp"
#include "backends/staged_transport.hpp"
#include "core/buffer.hpp"
#include "tests/support/solve.hpp"
#include "tests/support/strict_transport.hpp"

namespace scalelab::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// The same expectations hold for every transport: the test world's own, MPI, and MPI staged or direct.
class EveryTransport : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "default") return;
    if (const auto why = session().why_no_gpu_pointers(); why && on_gpu() && GetParam() == "direct")
      GTEST_SKIP() << *why;
    Device& device = GetParam() == "mpi" ? host_ : world().device();
    auto transport = GetParam() == "direct" ? session().blocking_transport() : session().host_transport();
    if (GetParam() == "staged") transport = make_staged_transport(device, std::move(transport));
    if (GetParam() == "direct") transport = make_direct_transport(device, std::move(transport));
    own_ = std::make_unique<Communicator>(device, session().world_group(), std::move(transport));
  }

  Communicator& ranks() { return own_ ? *own_ : world(); }

  MirroredBuffer<double> filled(Index size, double first) {
    MirroredBuffer<double> buffer(ranks().device(), size);
    std::iota(buffer.host().begin(), buffer.host().end(), first);
    buffer.upload();
    return buffer;
  }

  std::vector<double> fetch(View<double> view) { return download(ranks().device(), view); }

 private:
  HostDevice host_;
  std::unique_ptr<Communicator> own_;
};

std::vector<double> counting(Index size, double first) {
  std::vector<double> values(size);
  std::iota(values.begin(), values.end(), first);
  return values;
}

TEST_P(EveryTransport, MessagesToOnePeerMatchInOrder) {
  // With two ranks both neighbours are one peer, and with one rank it is the rank itself.
  const int size = ranks().size();
  const int left = (ranks().rank() + size - 1) % size;
  const int right = (ranks().rank() + 1) % size;
  MirroredBuffer<double> mine = filled(1000, 1000 * ranks().rank());
  MirroredBuffer<double> theirs = filled(1000, -5000);
  const Exchange exchange{.sends = {{left, 0, 300}, {right, 0, 0}, {right, 300, 700}},
                          .receives = {{right, 0, 300}, {left, 300, 700}}};
  ranks().take_traffic();
  Pending pending = ranks().start(exchange, mine.view(), theirs.view());
  ranks().progress();
  ranks().finish(std::move(pending));

  EXPECT_EQ(fetch(theirs.view().first(300)), counting(300, 1000 * right));
  EXPECT_EQ(fetch(theirs.view().slice(300, 700)), counting(700, 1000 * left + 300));
  const Traffic traffic = ranks().take_traffic();
  EXPECT_EQ(traffic.messages_sent, size > 1 ? 2 : 0);
  EXPECT_EQ(traffic.bytes_sent, size > 1 ? 8000 : 0);
}

TEST_P(EveryTransport, BroadcastsStayWithinASplit) {
  const int colour = ranks().rank() % 2;
  const auto half = ranks().split(colour);
  MirroredBuffer<double> values = filled(500, ranks().rank());
  half->finish(half->start_broadcast(values.view(), half->size() - 1));
  EXPECT_EQ(fetch(values.view()), counting(500, colour + 2 * (half->size() - 1)));
}

TEST_P(EveryTransport, ReducesInPlace) {
  const double size = ranks().size();
  MirroredBuffer<double> sums = filled(500, ranks().rank());
  MirroredBuffer<double> maxima = filled(500, ranks().rank());
  Pending summing = ranks().start_reduction(sums.view(), Reduction::sum);
  ranks().finish(ranks().start_reduction(maxima.view(), Reduction::max));
  ranks().finish(std::move(summing));
  EXPECT_EQ(fetch(sums.view()).back(), 499 * size + size * (size - 1) / 2);
  EXPECT_EQ(fetch(maxima.view()), counting(500, size - 1));
}

TEST_P(EveryTransport, WithoutOverlapDataArrivesBeforeStartReturns) {
  const auto half = ranks().split(ranks().rank() % 2);
  MirroredBuffer<double> values = filled(500, half->rank());
  ranks().allow_overlap(false);
  Pending pending = half->start_broadcast(values.view(), half->size() - 1);
  ranks().allow_overlap(true);
  EXPECT_FALSE(ranks().needs_progress());
  EXPECT_EQ(fetch(values.view()), counting(500, half->size() - 1));
  half->finish(std::move(pending));
}

TEST_P(EveryTransport, RanksMayFinishInDifferentOrders) {
  const auto half = ranks().split(ranks().rank() % 2);
  MirroredBuffer<double> maxima = filled(500, ranks().rank());
  MirroredBuffer<double> in_half = filled(500, half->rank());
  MirroredBuffer<double> in_all = filled(500, ranks().rank());
  std::array pending{ranks().start_reduction(maxima.view(), Reduction::max),
                     half->start_broadcast(in_half.view(), 0), ranks().start_broadcast(in_all.view(), 0)};
  for (int i = 0; i < 3; ++i) ranks().finish(std::move(pending.at((ranks().rank() + i) % 3)));
  EXPECT_EQ(fetch(maxima.view()), counting(500, ranks().size() - 1));
  EXPECT_EQ(fetch(in_half.view()), counting(500, 0));
  EXPECT_EQ(fetch(in_all.view()), counting(500, 0));
}

TEST_P(EveryTransport, AnOperationSeesTheWorkQueuedBeforeIt) {
  Device& device = ranks().device();
  const int size = ranks().size();
  const int left = (ranks().rank() + size - 1) % size;
  MirroredBuffer<double> mine = filled(500, ranks().rank());
  MirroredBuffer<double> sent = filled(500, -1000);
  MirroredBuffer<double> received = filled(500, -2000);
  // Enough to keep a GPU far behind the host.
  Buffer<std::byte> ballast(device, device.kind() == DeviceKind::gpu ? Index{1} << 30 : 1);
  const Exchange round_the_ring{.sends = {{(ranks().rank() + 1) % size, 0, 500}},
                                .receives = {{left, 0, 500}}};
  // Connecting the peers may wait for the device, and would hide a fault.
  ranks().finish(ranks().start(round_the_ring, sent.view(), received.view()));

  for (int i = 0; i < 200; ++i) fill_zero(device, ballast.view());
  copy(device, sent.view(), mine.view());
  ranks().finish(ranks().start(round_the_ring, sent.view(), received.view()));
  EXPECT_EQ(fetch(received.view()), counting(500, left));
}

TEST_P(EveryTransport, TheWaitForALateRankIsCountedOnce) {
  if (ranks().size() == 1) GTEST_SKIP() << "needs a peer";
  MirroredBuffer<double> values = filled(2, 0);
  const auto reduce_both = [&] {
    Pending first = ranks().start_reduction(values.view().first(1), Reduction::sum);
    Pending second = ranks().start_reduction(values.view().slice(1, 1), Reduction::max);
    ranks().finish(std::move(second));
    ranks().finish(std::move(first));
  };
  reduce_both();  // This connects the peers.
  for (const auto& meet : std::array<std::function<void()>, 2>{reduce_both, [&] { ranks().barrier(); }}) {
    ranks().barrier();
    ranks().take_traffic();
    const auto start = std::chrono::steady_clock::now();
    if (ranks().is_root()) std::this_thread::sleep_for(std::chrono::milliseconds(400));
    meet();
    const double waited = ranks().take_traffic().wait_seconds;
    EXPECT_LE(waited, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    EXPECT_GE(waited, ranks().is_root() ? 0 : 0.05);
    EXPECT_EQ(ranks().take_traffic().wait_seconds, 0);
  }
}

INSTANTIATE_TEST_SUITE_P(Communicator, EveryTransport, testing::Values("default", "mpi", "staged", "direct"));

/// Like a GPU, it fills memory some time after being told to: here, as late as it may.
class LateDevice final : public HostDevice {
 public:
  void fill(void* to, std::byte value, Index bytes) override { queue_.push_back({to, value, bytes}); }
  void synchronize() override { fence()(); }
  Fence fence() override {
    return [this, end = queue_.size()] {
      for (; done_ < end; ++done_)
        std::memset(queue_[done_].to, static_cast<int>(queue_[done_].value), queue_[done_].bytes);
    };
  }

 private:
  struct Fill {
    void* to;
    std::byte value;
    Index bytes;
  };
  std::vector<Fill> queue_;
  std::size_t done_ = 0;
};

TEST(DirectMpi, WaitsForEarlierWorkAndOverlapsLaterWork) {
  LateDevice device;
  const auto transport = make_direct_transport(device, session().blocking_transport());
  std::byte earlier{0};
  std::byte later{0};
  device.fill(&earlier, static_cast<std::byte>(7 + transport->rank()), 1);
  const auto operation = transport->broadcast(&earlier, 1, 0);
  device.fill(&later, std::byte{1}, 1);
  operation->finish();
  EXPECT_EQ(earlier, std::byte{7});
  EXPECT_EQ(later, std::byte{0});
}

TEST(HostCollectives, RedistributeListsOfAnyLength) {
  std::vector<std::vector<Index>> outgoing;
  outgoing.reserve(world().size());
  for (Index peer = 0; peer < world().size(); ++peer) outgoing.emplace_back(200 * world().rank(), peer);
  const std::vector<Index> incoming = world().redistribute(outgoing);
  EXPECT_EQ(std::ssize(incoming), 100 * world().size() * (world().size() - 1));
  EXPECT_THAT(incoming, Each(world().rank()));
}

TEST(HostCollectives, AMaximumDoesNotLoseANan) {
  EXPECT_EQ(world().max(world().is_root() ? std::nan("") : 1), HUGE_VAL);
}

TEST(HostCollectives, OneRanksErrorReachesAll) {
  const auto fail_on_last = [] {
    if (world().rank() == world().size() - 1) throw InputError("bad file");
  };
  EXPECT_THAT([&] { world().agree(fail_on_last); }, all_refuse_with("bad file"));
}

/// The strict transport must itself be able to fail.
class StrictRules : public testing::Test {
 protected:
  void SetUp() override {
    if (world().size() != 2) GTEST_SKIP() << "needs two ranks";
  }

  TestDevice device;
  Communicator ranks{device, session().world_group(), make_strict_transport(1)};
  MirroredBuffer<double> values{device, 8};
  int peer = 1 - world().rank();
};

TEST_F(StrictRules, SizesMustMatch) {
  Pending pending = ranks.start({{{peer, 0, 1}}, {{peer, 4, 2}}}, values.view(), values.view());
  EXPECT_THAT([&] { ranks.finish(std::move(pending)); },
              ThrowsMessage<std::logic_error>(HasSubstr("differ in size")));
}

TEST_F(StrictRules, WhatIsBeingSentMustNotChange) {
  Pending pending = ranks.start({{{peer, 0, 2}}, {{peer, 4, 2}}}, values.view(), values.view());
  fill_zero(device, values.view().first(1));
  EXPECT_THAT([&] { ranks.barrier(); }, ThrowsMessage<std::logic_error>(HasSubstr("in flight")));
  EXPECT_THAT([&] { ranks.finish(std::move(pending)); },
              ThrowsMessage<std::logic_error>(HasSubstr("being sent")));
}

TEST_F(StrictRules, SmallHeadToHeadSendsDeadlock) {
  Pending pending = ranks.start({.sends = {{peer, 0, 1}}}, values.view(), values.view());
  EXPECT_THAT([&] { ranks.finish(std::move(pending)); },
              ThrowsMessage<std::logic_error>(HasSubstr("deadlocks")));
}

}  // namespace
}  // namespace scalelab::test
