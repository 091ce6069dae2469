#pragma once

#include <vector>

#include "core/index.hpp"

namespace scalelab {

/// `count` elements at `offset`, sent to or received from the rank `peer`.
struct Message {
  int peer = 0;
  Index offset = 0;
  Index count = 0;
  friend bool operator==(const Message&, const Message&) = default;
};

/// One rank's part in a round of messages. There are no tags: the n-th send from A to B meets the n-th
/// receive of B from A, and their counts must be equal. Empty messages are dropped on both sides, and a
/// rank may be its own peer.
struct Exchange {
  std::vector<Message> sends;
  std::vector<Message> receives;
};

}  // namespace scalelab
