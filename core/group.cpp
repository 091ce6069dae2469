#include "core/group.hpp"

#include <cmath>
#include <limits>

#include "core/error.hpp"

namespace scalelab {

double Group::sum(double value) {
  reduce(std::span(&value, 1), Reduction::sum);
  return value;
}

double Group::max(double value) {
  if (std::isnan(value)) value = std::numeric_limits<double>::infinity();
  reduce(std::span(&value, 1), Reduction::max);
  return value;
}

void Group::agree(const std::function<void()>& local_work) {
  enum class Outcome { fine, bad_input, failed };
  Outcome outcome = Outcome::fine;
  std::string message;
  try {
    local_work();
  } catch (const InputError& error) {
    outcome = Outcome::bad_input;
    message = error.what();
  } catch (const std::exception& error) {
    outcome = Outcome::failed;
    message = error.what();
  }
  const std::vector<Outcome> outcomes = gather(outcome);
  for (int peer = 0; peer < size(); ++peer) {
    if (outcomes[peer] == Outcome::fine) continue;
    broadcast(message, peer);
    throw AgreedError(message, outcomes[peer] == Outcome::bad_input);
  }
}

void Group::broadcast(std::string& text, int root) {
  std::vector<char> characters(text.begin(), text.end());
  broadcast(characters, root);
  text.assign(characters.begin(), characters.end());
}

std::vector<std::string> Group::gather_text(const std::string& mine) {
  std::vector<std::string> all;
  for (const auto& characters : gather_lists(std::vector<char>(mine.begin(), mine.end()))) {
    all.emplace_back(characters.begin(), characters.end());
  }
  return all;
}

}  // namespace scalelab
