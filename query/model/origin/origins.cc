#include "query/model/origin/origins.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace sensorium::query {

using trace::Origin;

bool Overlap(const trace::Memory& memory, const Origin& origin) {
  return origin.WritesMemory() && origin.address < memory.address + memory.size &&
         memory.address < origin.address + origin.size;
}

Origins::Origins(trace::Reader& reader) : reader_(reader) {
  const trace::Query rows = reader.Select("SELECT id, after_event_id FROM cpp_origins ORDER BY id");
  while (rows->Step()) blocks_.push_back({static_cast<OriginId>(rows->Int(0)), rows->Int(1)});
}

std::shared_ptr<const trace::OriginBlock> Origins::BlockOf(OriginId id) {
  const auto has_it = [&] {
    return last_read_ != nullptr && id - last_read_->first < last_read_->origins.size();
  };
  if (has_it()) return last_read_;
  const auto after = std::ranges::upper_bound(blocks_, id, {}, &Entry::first);
  if (after == blocks_.begin()) return nullptr;
  const OriginId first = after[-1].first;
  const auto row = reader_.Find<trace::OriginsRow>(first);
  std::optional<trace::OriginBlock> block =
      row ? trace::OriginBlock::Decode(first, row->origins) : std::nullopt;
  if (!block) {
    reader_.database().ReportDamage(absl::StrCat("bad row ", first, " of cpp_origins"));
    return nullptr;
  }
  last_read_ = std::make_shared<trace::OriginBlock>(*std::move(block));
  return has_it() ? last_read_ : nullptr;
}

void Origins::VisitBackwards(int64_t before_event, Visit visit) {
  for (auto entry = std::ranges::lower_bound(blocks_, before_event, {}, &Entry::after_event);
       entry != blocks_.begin();) {
    const auto block = BlockOf((--entry)->first);
    if (block == nullptr) return;
    for (auto index = static_cast<OriginId>(block->origins.size()); index-- > 0;) {
      const Origin& origin = block->origins[index];
      if (origin.after_event < before_event && !visit(block->first + index, origin)) return;
    }
  }
}

void Origins::VisitForwards(int64_t after_event, Visit visit) {
  auto entry = std::ranges::lower_bound(blocks_, after_event, {}, &Entry::after_event);
  for (entry -= entry == blocks_.begin() ? 0 : 1; entry != blocks_.end(); ++entry) {
    const auto block = BlockOf(entry->first);
    if (block == nullptr) return;
    for (OriginId id = block->first; const Origin& origin : block->origins) {
      if (origin.after_event >= after_event && !visit(id, origin)) return;
      ++id;
    }
  }
}

std::vector<FoundOrigin> Origins::LastWrites(std::vector<trace::Memory> memory,
                                             int64_t before_event) {
  constexpr size_t kMostWrites = 64;
  std::vector<FoundOrigin> writes;
  const bool is_number = memory.size() == 1 && memory.front().size <= sizeof(uint64_t);
  // Only the origin after it says that such code has run.
  bool has_unlogged_code_run = false;
  VisitForwards(before_event, [&](OriginId /*id*/, const Origin& next) {
    has_unlogged_code_run = next.Has(Origin::kAfterUnlogged);
    return false;
  });
  VisitBackwards(before_event, [&](OriginId id, const Origin& origin) {
    const auto is_written = [&](const trace::Memory& part) { return Overlap(part, origin); };
    if (std::ranges::any_of(memory, is_written)) {
      writes.push_back({id, origin, has_unlogged_code_run && !origin.Has(Origin::kIsLocal)});
      // Only the bytes of a number that differed were seen to be written.
      if (origin.kind == Origin::Kind::kFoundChanged && is_number) return false;
      const uint64_t end = origin.address + origin.size;
      for (const trace::Memory& part : std::exchange(memory, {})) {
        const uint64_t part_end = part.address + part.size;
        if (part.address < origin.address)
          memory.push_back({part.address, std::min(part_end, origin.address) - part.address});
        if (const uint64_t rest = std::max(part.address, end); rest < part_end)
          memory.push_back({rest, part_end - rest});
      }
    }
    has_unlogged_code_run |= origin.Has(Origin::kAfterUnlogged);
    return !memory.empty() && writes.size() < kMostWrites;
  });
  return writes;
}

}  // namespace sensorium::query
