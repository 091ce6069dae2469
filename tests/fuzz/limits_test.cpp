#include <fmt/ranges.h>

#include <numeric>

#include "formats/array_file.hpp"
#include "formats/atom_file.hpp"
#include "formats/bodies_file.hpp"
#include "formats/key_list.hpp"
#include "tests/fuzz/allocation_watch.hpp"
#include "tests/study/planning.hpp"
#include "tests/support/array_bytes.hpp"

namespace scalelab::test {
namespace {

/// `open` is the first thing that is asked of such a file.
template <class Open>
void expect_refused_at_once(const Open& open, const std::string& name, const std::string& bytes) {
  const Path path = scratch_file(name, bytes);
  fuzz::take_allocations();
  EXPECT_THAT([&] { open(path); }, refuses_with("is cut off")) << name;
  EXPECT_LT(fuzz::take_allocations().total, 100'000) << name;
}

TEST(Limits, AHeaderThatPromisesMoreThanItsFileHoldsIsRefusedAtOnce) {
  for (const std::int32_t many : {1'000'000, INT32_MAX}) {
    SCOPED_TRACE(many);
    const std::string data(64, '\0');
    for (const char* name : {"a.fvecs", "a.bvecs", "a.ivecs"})
      expect_refused_at_once(open_array, name, raw({many}) + data);
    for (const char* name : {"a.fbin", "a.u8bin", "a.i8bin"})
      expect_refused_at_once(open_array, name, raw({many, many}) + data);
    const auto npy = [&](const std::string& rest) {
      return npy_bytes("<f8", false, fmt::format("({},{})", many, rest), data);
    };
    expect_refused_at_once(open_array, "a.npy", npy(std::to_string(many)));
    expect_refused_at_once(count_bodies, "bodies.npy", npy("7"));
    expect_refused_at_once(count_keys, "keys.npy", npy(""));
    expect_refused_at_once(open_array, "dense.mtx",
                           fmt::format("%%MatrixMarket matrix array real general\n{0} {0}\n1\n", many));
    expect_refused_at_once(
        open_array, "sparse.mtx",
        fmt::format("%%MatrixMarket matrix coordinate real general\n{0} {0} {0}\n1 1 1\n", many));
    expect_refused_at_once(read_atom_header, "a.xyz", fmt::format("{}\n\nAr 0 0 0\n", many));
    expect_refused_at_once(read_atom_header, "a.data",
                           fmt::format("title\n{} atoms\nAtoms\n1 1 0 0 0\n", many));
  }
}

TEST(Limits, ANpyHeaderOfGigabytesIsNotRead) {
  const Path path = scratch_file("long.npy", std::string("\x93NUMPY\x02\x00\xff\xff\xff\xff{}", 14));
  fuzz::take_allocations();
  EXPECT_THAT([&] { open_array(path); }, refuses_with("its header claims 4294967295 bytes"));
  EXPECT_LT(fuzz::take_allocations().total, 100'000);
}

TEST(Limits, AStudyOfTooManyCasesIsRefusedBeforeItIsExpanded) {
  std::vector<int> numbers(50);
  std::iota(numbers.begin(), numbers.end(), 1);
  for (const char* keys :
       {"workload = 'nbody'\nsize = {0}\nseed = {0}\nranks = {0}",
        "workload = 'nbody'\nnodes = {0}\nranks_per_node = {0}\nthreads = {0}",
        "workload = 'nbody'\nranks = {0}\nlaunches = 2001",
        "workload = 'nbody'\neach = 'node'\nnodes = 100001",
        "command = 'true'\nparams = {{ a = {0}, b = {0}, c = {0}, d = {0}, e = {0} }}",
        "launches = 60000\n[[series]]\nworkload = 'nbody'\n[[series]]\ncommand = 'true'"}) {
    const std::string text = fmt::format(fmt::runtime(keys), fmt::format("[{}]", fmt::join(numbers, ", ")));
    fuzz::take_allocations();
    EXPECT_THAT([&] { cases_of(text); }, refuses_with("cases, and the limit is 100,000")) << keys;
    // 100,000 cases take over a hundred times this.
    EXPECT_LT(fuzz::take_allocations().total, 100'000 * sizeof(Case) / 100) << keys;
  }
}

}  // namespace
}  // namespace scalelab::test
