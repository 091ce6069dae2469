#include <cmath>

#include "formats/array_file.hpp"
#include "formats/atom_file.hpp"
#include "formats/bodies_file.hpp"
#include "formats/key_list.hpp"
#include "tests/fuzz/readers.hpp"
#include "tests/support/array_bytes.hpp"
#include "tests/support/test_files.hpp"

namespace scalelab::fuzz {
namespace {

using test::npy_bytes;
using test::raw;
using test::scratch_file;

bool are_finite(const auto& numbers) {
  return std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); });
}

/// `read(range)` for all rows. Two ranks must get the same between them, or find a fault if it does.
template <class Read>
auto read_as_one_rank_and_as_two(Index rows, const Read& read) {
  std::optional<decltype(read(Range{}))> joined;
  try {
    joined = read({0, rows / 2});
    std::ranges::copy(read({rows / 2, rows}), std::back_inserter(*joined));
  } catch (const InputError&) {
    joined.reset();
  }
  try {
    auto whole = read({0, rows});
    require(joined == whole, "the ranks' parts add up to the whole");
    return whole;
  } catch (const InputError&) {
    require(!joined, "some rank finds each fault");
    throw;
  }
}

template <class Real>
void read_corner(const ArrayFile& array) {
  // A sparse matrix may rightly be far larger than its file.
  constexpr Index most = 64;
  const Range columns{std::max<Index>(0, array.columns() - most), array.columns()};
  const auto values = read_as_one_rank_and_as_two(std::min(most, array.rows()), [&](Range rows) {
    std::vector<Real> block(rows.size() * columns.size(), NAN);
    array.read({rows, columns}, block);
    return block;
  });
  require(are_finite(values), "every value is set, and finite");
}

void read_array_named(const std::string& name, std::string_view bytes) {
  const auto array = open_array(scratch_file(name, bytes));
  require(array->rows() >= 1 && array->columns() >= 1, "an array has a value");
  require(name.ends_with(".mtx") || array->rows() <= std::ssize(bytes) / array->columns(),
          "a binary array is no larger than its file");
  read_corner<double>(*array);
  read_corner<float>(*array);
}

/// The first byte chooses the ending.
void read_vectors(std::string_view bytes) {
  constexpr std::array names{"a.fvecs", "a.bvecs", "a.ivecs", "a.fbin", "a.u8bin", "a.i8bin"};
  if (bytes.empty()) return;
  read_array_named(names.at(static_cast<unsigned char>(bytes[0]) % names.size()), bytes.substr(1));
}

void read_body_file(std::string_view bytes) {
  const Path path = scratch_file("bodies", bytes);
  const Index count = count_bodies(path);
  require(count >= 1 && count <= std::ssize(bytes), "there are bodies, and no more than bytes");
  const auto bodies = read_as_one_rank_and_as_two(count, [&](Range rows) { return read_bodies(path, rows); });
  require(std::ssize(bodies) == count, "as many are read as were counted");
  for (const BodyRow& body : bodies)
    require(are_finite(body) && body[0] >= 0, "a body is finite, with a mass");
}

void read_atom_file(std::string_view bytes) {
  const Path path = scratch_file("atoms", bytes);
  const AtomFileHeader header = read_atom_header(path);
  require(header.atoms >= 1 && header.atoms <= std::ssize(bytes), "there are atoms, and no more than bytes");
  require(!header.box || (are_finite(header.box->low) && are_finite(header.box->lengths) &&
                          std::ranges::min(header.box->lengths) > 0),
          "a box is finite, and has a volume");
  const auto atoms = read_as_one_rank_and_as_two(header.atoms, [&](Range rows) {
    const AtomRows read = read_atoms(path, rows);
    require(std::isfinite(read.cutoff.value_or(0)), "a cutoff is finite");
    return read.atoms;
  });
  require(std::ssize(atoms) == header.atoms, "as many are read as the header says");
  for (const AtomRecord& atom : atoms)
    require(are_finite(atom.position) && are_finite(atom.velocity), "an atom is finite");
}

void read_key_file(std::string_view bytes) {
  const Path path = scratch_file("keys", bytes);
  const Index count = count_keys(path);
  require(count >= 1 && count <= std::ssize(bytes), "there are keys, and no more than bytes");
  read_as_one_rank_and_as_two(count, [&](Range part) {
    std::vector<std::uint64_t> keys(part.size());
    read_keys(path, part.begin, keys);
    return keys;
  });
}

constexpr const char* lammps_seed = R"(A title

2 atoms
1 atom types
0 bonds
0 8 xlo xhi
-4 4 ylo yhi
0 8.5 zlo zhi
0 0 0 xy xz yz

Masses

1 1.0

Pair Coeffs # lj/cut

1 1 1 2.5

Atoms # atomic

7 1 1 2 3 0 0 -1
2 1 4.5 -1D0 6 0 0 0

Velocities

2 0.5 0 0
7 -1 0 1e-3
)";

}  // namespace

std::vector<Reader> data_readers() {
  const std::string two = raw<std::int32_t>({2});
  const auto ending = [](char choice) { return std::string(1, choice); };
  return {
      {"npy",
       [](std::string_view bytes) { read_array_named("a.npy", bytes); },
       {npy_bytes("<f8", false, "(2, 2)", raw<double>({1, 2, 3, -4})),
        npy_bytes("<f4", true, "(3, 2)", raw<float>({1, 4, 2, 5, 3, 6})),
        npy_bytes(">i2", false, "(2L,)", "abcd"), npy_bytes("<f2", false, "(1, 2)", "1234")}},
      {"vectors",
       read_vectors,
       {ending(0) + two + raw<float>({1, 2}) + two + raw<float>({3, 4}), ending(1) + two + "ab" + two + "cd",
        ending(2) + two + two + two, ending(3) + two + two + raw<float>({1, 2, 3, 4}),
        ending(4) + two + two + "abcd", ending(5) + two + two + "a\xff-+"}},
      {"matrix-market",
       [](std::string_view bytes) { read_array_named("a.mtx", bytes); },
       {"%%MatrixMarket matrix coordinate real general\n% note\n2 3 3\n1 1 1.5\n2 3 -2e3\n1 1 1\n",
        "%%MatrixMarket matrix coordinate pattern symmetric\r\n3 3 2\r\n2 1\r\n3 3\r\n",
        "%%MatrixMarket matrix array integer skew-symmetric\n3 3\n1\n2\n3\n"}},
      {"bodies",
       read_body_file,
       {"# m x y z vx vy vz\n1 0 0 0 0 0 0\n0.5 1e0 -2 3D0 .1 .2 .3 // last\n",
        "\xef\xbb\xbfname;x "
        "[m];y;z;vx;vy;vz;mass\r\n\"a;b\";1,5;2;3;4;5;6;1.000,5\r\nTotal;1;2;3;4;5;6;7\r\n",
        "-1,1,0,0,0,0,0,0\n-1,\"1,200.5\",1,1,1,1,1,1\n",
        npy_bytes("|u1", false, "(2, 7)", "abcdefghijklmn")}},
      {"xyz",
       read_atom_file,
       {"2\nLattice=\"8 0 0 0 8 0 0 0 9\" Origin=\"1 1 1\" Properties=species:S:1:pos:R:3:vel:R:3 pbc=\"T T "
        "T\"\n"
        "Ar 0 0 0 1 2 3\nAr 1 1.5 1 0 0 0\n",
        "3\r\ncell: 8 8 8 90 90 90\r\nC 0 0 0\r\nc 1 1 1 # note\r\nC 2 2 2\r\n"}},
      {"lammps", read_atom_file, {lammps_seed}},
      {"keys",
       read_key_file,
       {"key\n1\n0x1f # note\n1.5e3\n18446744073709551615\n", "[1, 2, \"3\"]",
        std::string("\xff\xfe\x31\0\n\0\x32\0", 8), npy_bytes("<f4", false, "(2,)", raw<float>({1, 9})),
        npy_bytes(">u2", false, "(1, 2)", "abcd")}}};
}

}  // namespace scalelab::fuzz
