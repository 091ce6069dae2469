#include "core/buffer.hpp"
#include "core/random.hpp"
#include "kernels/stand_in/lane.hpp"
#include "tests/support/mpi_main.hpp"

namespace scalelab::stand_in_lane_test {
namespace {

TEST(StandInLane, DeliversEveryByteAndNoOther) {
  Device& device = test::world().device();
  std::vector<std::byte> source(3'000'000);
  for (Index i = 0; i < std::ssize(source); ++i)
    source[i] = static_cast<std::byte>(RandomStream(1, 0).bits(i));
  Buffer<std::byte> from(device, std::ssize(source));
  Buffer<std::byte> to(device, from.size());
  upload(device, from.view(), source);

  // More deliveries than one kernel takes, at every alignment, on few multiprocessors and on many.
  for (const double wire_seconds : {0.0, 1e-3}) {
    fill_zero(device, to.view());
    std::vector<std::byte> expected(source.size());
    StandInTransfer transfer{.wire_seconds = wire_seconds, .port_bytes = from.size()};
    for (Index piece = 0, at = 0; piece < 150; ++piece) {
      const Index bytes = piece == 3 ? 1'000'003 : 1 + piece * piece * 37 % 9001;
      const Index shift = std::array{0, 8, 4, 1}.at(piece % 4);
      transfer.deliveries.push_back({to.view().address() + at + shift, from.view().address() + at, bytes});
      std::copy_n(source.begin() + at, bytes, expected.begin() + at + shift);
      at += round_up(bytes + 16, 16);
    }
    const std::unique_ptr<StandInLane> lane = make_stand_in_lane(device);
    device.synchronize();
    lane->start_clock();
    lane->start(transfer);
    lane->finish(0);
    EXPECT_TRUE(download(device, to.view()) == expected);
  }
}

TEST(StandInLane, ItsMomentsAreInOrderAndAGpuWaitsForTheWire) {
  Device& device = test::world().device();
  const std::unique_ptr<StandInLane> lane = make_stand_in_lane(device);
  constexpr double wire_seconds = 0.01;
  lane->start_clock();
  lane->start({.wire_seconds = wire_seconds});
  lane->start({.wire_seconds = wire_seconds});
  lane->finish(1);
  lane->finish(0);
  device.synchronize();
  lane->note_host_call();
  const std::vector<TransferMoments> moments = lane->moments();
  ASSERT_EQ(moments.size(), 3);
  EXPECT_TRUE(std::ranges::is_sorted(std::array{moments[0].ready, moments[1].ready, moments[1].needed,
                                                moments[1].resumed, moments[2].ready}));
  EXPECT_NEAR(moments[0].resumed, moments[0].needed, wire_seconds / 10)
      << "the later transfer's wait covers it";
  EXPECT_GE(moments[1].resumed - moments[0].ready, test::on_gpu() ? 1.99 * wire_seconds : 0);
}

}  // namespace
}  // namespace scalelab::stand_in_lane_test
