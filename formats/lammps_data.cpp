#include "formats/lammps_data.hpp"

#include <fmt/format.h>

#include <set>
#include <unordered_map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/text_lines.hpp"

namespace scalelab {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// A data file is a title, header lines that begin with numbers, and sections that begin with a name.
class LammpsReader {
 public:
  explicit LammpsReader(const Path& path) : path_(path), lines_(path) {
    // Blank lines may have slipped in before the title, or the title itself may be blank.
    if (!lines_.next()) refuse_file("is empty");
    advance();
    if (at_section()) advance();
    for (; !words_.empty() && !at_section(); advance()) read_header_line();
    if (header_.atoms == 0) {
      refuse_file(
          "has no line such as '4000 atoms', as a LAMMPS data file would, nor XYZ's count as its first line");
    }
    lines_.require_room_for(header_.atoms, 3, "atoms");
    if (axes_.size() == 3) header_.box = box_;
    if (!axes_.empty() && !header_.box) refuse_file("needs all of the lines xlo xhi, ylo yhi and zlo zhi");
  }

  const AtomFileHeader& header() const { return header_; }

  AtomRows read_sections(Range rows) {
    rows_ = rows;
    while (!words_.empty()) read_section();
    if (!sections_.contains("atoms")) refuse_file("has no Atoms section; is it cut off?");
    return std::move(result_);
  }

 private:
  [[noreturn]] void refuse_file(std::string_view why) const {
    throw InputError(fmt::format("{} {}", path_.string(), why));
  }

  /// To the next line that holds more than a comment. At the end there are no words.
  void advance() {
    words_.clear();
    while (words_.empty()) {
      const auto line = lines_.next();
      if (!line) return;
      const std::size_t hash = line->find('#');
      comment_ = hash == std::string_view::npos ? "" : trim(line->substr(hash + 1));
      words_ = split(line->substr(0, hash), " \t");
    }
  }

  bool at_section() const {
    return !words_.empty() && std::isalpha(static_cast<unsigned char>(words_[0][0])) != 0;
  }

  std::string words_from(std::size_t first) const {
    return join({words_.begin() + static_cast<Index>(std::min(first, words_.size())), words_.end()}, " ");
  }

  Index whole_number(std::size_t word) const {
    const auto value = parse_integer(words_[word]);
    if (!value || *value < 0) lines_.refuse(fmt::format("'{:.40}' is not a whole number", words_[word]));
    return *value;
  }

  std::array<double, 3> three_numbers(std::size_t first) const {
    return {lines_.number(words_[first]), lines_.number(words_[first + 1]), lines_.number(words_[first + 2])};
  }

  void read_header_line() {
    const auto is_number = [](std::string_view word) {
      return std::isalpha(static_cast<unsigned char>(word[0])) == 0;
    };
    const auto numbers =
        static_cast<std::size_t>(std::ranges::find_if_not(words_, is_number) - words_.begin());
    const std::string key = lower_case(words_from(numbers));
    if (numbers == 1) return read_count(key, whole_number(0));
    if (numbers == 2 && is_one_of(key, {"xlo xhi", "ylo yhi", "zlo zhi"})) return read_bounds(key[0] - 'x');
    if (numbers == 3 && key == "xy xz yz" && three_numbers(0) == std::array<double, 3>{}) return;
    if (is_one_of(key, {"xy xz yz", "avec", "bvec", "cvec", "abc origin"})) {
      lines_.refuse(fmt::format("a tilted box ({}) cannot be simulated", key));
    }
    refuse_header_line();
  }

  [[noreturn]] void refuse_header_line() const {
    lines_.refuse(fmt::format("'{:.60}' does not belong in the header of a LAMMPS data file", words_from(0)));
  }

  void read_count(const std::string& key, Index count) {
    if (key == "atoms") {
      if (count == 0) lines_.refuse("there are no atoms");
      header_.atoms = count;
    } else if (key == "atom types") {
      if (count > 1) lines_.refuse(fmt::format("several atom types ({}) cannot be simulated", count));
    } else if (is_one_of(key, {"bonds", "angles", "dihedrals", "impropers", "ellipsoids", "lines",
                               "triangles", "bodies"})) {
      if (count > 0) lines_.refuse(fmt::format("{} cannot be simulated, only free point atoms", key));
    } else if (!key.ends_with(" types") && !key.ends_with(" per atom")) {
      refuse_header_line();
    }
  }

  void read_bounds(int axis) {
    box_.low.at(axis) = lines_.number(words_[0]);
    box_.lengths.at(axis) = lines_.number(words_[1]) - box_.low.at(axis);
    if (box_.lengths.at(axis) <= 0) lines_.refuse("the box's upper bound must be above its lower one");
    if (std::isinf(box_.lengths.at(axis))) lines_.refuse("the box is too large");
    axes_.insert(axis);
  }

  void read_section() {
    const std::string title = words_from(0);
    const std::string name = lower_case(title);
    if (!sections_.insert(name).second) lines_.refuse(fmt::format("there is a second {} section", title));
    if (name == "atoms") {
      require_atomic_style();
      read_lines(title, header_.atoms, [&](Index row) { read_atom(row); });
    } else if (name == "velocities") {
      if (!sections_.contains("atoms")) lines_.refuse("Velocities must come after Atoms");
      read_lines(title, header_.atoms, [&](Index) { read_velocity(); });
    } else if (name == "masses") {
      read_lines(title, 1, [&](Index) { read_mass(); });
    } else if (name == "pair coeffs" || name == "pairij coeffs") {
      require_plain_potential();
      read_lines(title, 1, [&](Index) { read_coefficients(name == "pair coeffs" ? 1 : 2); });
    } else {
      lines_.refuse(
          fmt::format("the section '{:.40}' cannot be simulated; Atoms, Velocities, Masses and Pair "
                      "Coeffs can",
                      title));
    }
  }

  template <class Read>
  void read_lines(const std::string& title, Index count, const Read& read) {
    for (Index row = 0; row < count; ++row) {
      advance();
      if (words_.empty() || at_section()) {
        lines_.refuse(fmt::format("{} ends after {} of its {}; is the file cut off?", title, with_commas(row),
                                  counted(count, "line")));
      }
      read(row);
    }
    advance();
    if (!words_.empty() && !at_section()) {
      lines_.refuse(
          fmt::format("{} has more than the {} that the header promises", title, counted(count, "line")));
    }
  }

  void require_atomic_style() const {
    const auto style = split(comment_, " \t/");
    if (!style.empty() && is_one_of(style[0], {"full", "molecular", "bond", "angle", "charge", "sphere",
                                               "dipole", "ellipsoid", "hybrid", "spin"})) {
      lines_.refuse(fmt::format("the atom style {} cannot be simulated, only atomic", style[0]));
    }
  }

  void require_plain_potential() const {
    if (comment_.empty() || is_one_of(comment_, {"lj/cut", "lj/cut/opt", "lj/cut/omp", "lj/cut/gpu",
                                                 "lj/cut/kk", "lj/cut/intel"})) {
      return;
    }
    lines_.refuse(fmt::format("the pair style {:.40} cannot be simulated, only lj/cut", comment_));
  }

  void read_mass() const {
    if (words_.size() != 2) lines_.refuse("a mass needs 2 columns: type, mass");
    if (lines_.number(words_[1]) != 1) {
      lines_.refuse(
          fmt::format("a mass of {} cannot be simulated: units are reduced, so it is 1", words_[1]));
    }
  }

  void read_coefficients(std::size_t types) {
    if (words_.size() != types + 2 && words_.size() != types + 3) {
      lines_.refuse("pair coefficients are epsilon, sigma and perhaps a cutoff, as for lj/cut");
    }
    if (lines_.number(words_[types]) != 1 || lines_.number(words_[types + 1]) != 1) {
      lines_.refuse(
          fmt::format("epsilon {} and sigma {} cannot be simulated: units are reduced, so both are 1",
                      words_[types], words_[types + 1]));
    }
    if (words_.size() == types + 3) result_.cutoff = lines_.number(words_.back());
  }

  /// Whether this reader makes sure that an id is used once. No reader could hold all ids.
  bool watches(Index id) const { return rows_.contains(id % header_.atoms); }

  void read_atom(Index row) {
    if (words_.size() != 5 && words_.size() != 8) {
      lines_.refuse(
          fmt::format("an atom of the atomic style has 5 columns (id, type, x, y, z), or 8 with image "
                      "flags, not {}",
                      words_.size()));
    }
    const Index id = whole_number(0);
    if (whole_number(1) != 1) {
      lines_.refuse(fmt::format("several atom types cannot be simulated, and this atom's is {}", words_[1]));
    }
    if (watches(id) && !has_velocity_.emplace(id, false).second) {
      lines_.refuse(fmt::format("the id {} is used twice", id));
    }
    if (!rows_.contains(row)) return;
    place_of_id_[id] = result_.atoms.size();
    result_.atoms.push_back({.position = three_numbers(2)});
  }

  void read_velocity() {
    if (words_.size() != 4) {
      lines_.refuse(fmt::format("a velocity has 4 columns (id, vx, vy, vz), not {}", words_.size()));
    }
    const Index id = whole_number(0);
    if (watches(id)) {
      const auto known = has_velocity_.find(id);
      if (known == has_velocity_.end()) lines_.refuse(fmt::format("no atom has the id {}", id));
      if (std::exchange(known->second, true)) lines_.refuse(fmt::format("atom {} has two velocities", id));
    }
    const auto place = place_of_id_.find(id);
    if (place != place_of_id_.end()) result_.atoms[place->second].velocity = three_numbers(1);
  }

  Path path_;
  TextLines lines_;
  std::vector<std::string_view> words_;
  std::string_view comment_;

  AtomFileHeader header_;
  PeriodicBox box_;
  std::set<int> axes_;
  std::set<std::string> sections_;

  Range rows_;
  AtomRows result_;
  std::unordered_map<Index, std::size_t> place_of_id_;
  std::unordered_map<Index, bool> has_velocity_;
};

}  // namespace

AtomFileHeader read_lammps_header(const Path& path) { return LammpsReader(path).header(); }

AtomRows read_lammps_atoms(const Path& path, Range rows) { return LammpsReader(path).read_sections(rows); }

}  // namespace scalelab
