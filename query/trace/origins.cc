// Numbers are written five bits to a character, lowest first: from `0` if it is the last, and from
// `P` if more follow. Most members are written as their difference from the origin before.
#include "query/trace/origins.h"

namespace sensorium::trace {
namespace {

constexpr char kLastDigit = '0';
constexpr char kInnerDigit = 'P';
constexpr int kDigitBits = 5;
constexpr uint64_t kDigits = 1 << kDigitBits;
constexpr int kKindBits = 4;
constexpr int kInputBits = 3;

void PutNumber(uint64_t number, std::string& text) {
  for (; number >= kDigits; number >>= kDigitBits)
    text += static_cast<char>(kInnerDigit + number % kDigits);
  text += static_cast<char>(kLastDigit + number);
}

void PutDifference(uint64_t now, uint64_t before, std::string& text) {
  const uint64_t difference = now - before;
  PutNumber(static_cast<int64_t>(difference) < 0 ? ~(difference << 1) : difference << 1, text);
}

class NumberReader {
 public:
  explicit NumberReader(std::string_view text) : next_(text.data()), end_(next_ + text.size()) {}

  uint64_t Take() {
    uint64_t number = 0;
    for (int shift = 0; next_ != end_ && shift < 64; shift += kDigitBits) {
      const auto digit = static_cast<uint64_t>(*next_++ - kLastDigit);
      if (digit >= 2 * kDigits) break;
      number |= digit % kDigits << shift;
      if (digit < kDigits) return number;
    }
    is_good = false;
    return 0;
  }

  template <typename Number>
  void AddTo(Number& before) {
    const uint64_t folded = Take();
    before = static_cast<Number>(static_cast<uint64_t>(before) +
                                 (folded % 2 != 0 ? ~(folded >> 1) : folded >> 1));
  }

  bool AtEnd() const { return next_ == end_; }

  bool is_good = true;

 private:
  const char* next_;
  const char* end_;
};

}  // namespace

void OriginBlock::Add(Origin origin, std::span<const Origin::Input> its_inputs) {
  origin.first_input = static_cast<uint32_t>(inputs.size());
  origin.input_count = static_cast<uint32_t>(its_inputs.size());
  origins.push_back(origin);
  inputs.insert(inputs.end(), its_inputs.begin(), its_inputs.end());
}

std::string OriginBlock::Encode() const {
  std::string text;
  Origin before;
  uint64_t address = 0;
  for (uint64_t id = first; const Origin& origin : origins) {
    PutNumber(uint64_t{origin.flags} << kKindBits | static_cast<uint8_t>(origin.kind), text);
    PutNumber(origin.detail, text);
    PutDifference(origin.code_id, before.code_id, text);
    PutDifference(origin.line, before.line, text);
    PutDifference(origin.since_event, before.since_event, text);
    PutDifference(origin.after_event, before.after_event, text);
    PutNumber(origin.size, text);
    if (origin.WritesMemory()) {
      PutDifference(origin.address, address, text);
      address = origin.address;
    }
    PutNumber(origin.input_count, text);
    for (const Origin::Input input : InputsOf(origin)) {
      PutNumber((id - input.origin) << kInputBits | static_cast<uint64_t>(input.role) << 1 |
                    (input.is_by_value ? 1 : 0),
                text);
    }
    before = origin;
    ++id;
  }
  return text;
}

std::optional<OriginBlock> OriginBlock::Decode(uint32_t first, std::string_view text) {
  OriginBlock block = {.first = first};
  block.origins.reserve(kMostSize);
  NumberReader numbers(text);
  Origin origin;
  for (uint64_t id = first; !numbers.AtEnd(); ++id) {
    const uint64_t head = numbers.Take();
    origin.kind = static_cast<Origin::Kind>(head % (1 << kKindBits));
    origin.flags = static_cast<uint16_t>(head >> kKindBits);
    origin.detail = static_cast<uint32_t>(numbers.Take());
    numbers.AddTo(origin.code_id);
    numbers.AddTo(origin.line);
    numbers.AddTo(origin.since_event);
    numbers.AddTo(origin.after_event);
    origin.size = static_cast<uint32_t>(numbers.Take());
    if (origin.WritesMemory()) numbers.AddTo(origin.address);
    origin.first_input = static_cast<uint32_t>(block.inputs.size());
    origin.input_count = static_cast<uint32_t>(numbers.Take());
    for (uint32_t count = 0; count < origin.input_count; ++count) {
      const uint64_t input = numbers.Take();
      const uint64_t distance = input >> kInputBits;
      const auto role = static_cast<Origin::Input::Role>(input / 2 % 4);
      if (distance == 0 || distance >= id || role > Origin::Input::Role::kAddress)
        return std::nullopt;
      block.inputs.push_back(
          Origin::Input{static_cast<uint32_t>(id - distance) & kMostOrigins, role, input % 2 != 0});
    }
    if (!numbers.is_good || origin.kind > Origin::Kind::kMoment || id > kMostOrigins)
      return std::nullopt;
    block.origins.push_back(origin);
  }
  return block;
}

}  // namespace sensorium::trace
