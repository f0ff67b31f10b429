// Pairs the tasks, or the threads, of two runs as multisets of name and hash.

#pragma once

#include <utility>
#include <vector>

#include "query/commands/diff/function_keys.h"
#include "query/commands/diff/side.h"

namespace sensorium::query {

using StreamPair = std::pair<Stream, Stream>;

// Each list is in the order that its streams started.
struct StreamPairs {
  StreamPairs(std::vector<Stream> a, std::vector<Stream> b);

  // Takes the streams of these pairs out of `only_in_a` and `only_in_b`.
  void MarkPaired(const std::vector<StreamPair>& pairs);

  std::vector<StreamPair> equal;
  std::vector<Stream> only_in_a;
  std::vector<Stream> only_in_b;
  std::vector<StreamPair> namesakes;  // Of those two lists; the named ones first.
};

// Those that have a name; of one name, the first with the first.
std::vector<StreamPair> PairByName(const std::vector<Stream>& a, const std::vector<Stream>& b);

// The side's tasks, each hashed afresh from its stored steps under `keys`.
std::vector<Stream> RehashedTasks(const Side& side, const KeyTable& keys);

}  // namespace sensorium::query
