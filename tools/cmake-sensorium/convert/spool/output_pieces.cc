#include "tools/cmake-sensorium/convert/spool/output_pieces.h"

#include <algorithm>

namespace sensorium::convert {

std::vector<OutputPiece> ReadOutputPieces(SpoolFile& file, const SpoolOutline& outline) {
  std::vector<OutputPiece> pieces;
  for (const ThreadOutline& thread : outline.threads) {
    const size_t first = pieces.size();
    for (RecordReader records(file, thread.state.kept); records.Next();) {
      if (records.kind() == abi::RecordKind::kMoreOutput && pieces.size() > first)
        pieces.back().text += records.body();
      if (records.kind() != abi::RecordKind::kRow) continue;
      ByteReader reader(records.body());
      const auto row = reader.Take<abi::Row>();
      const auto record = reader.Take<abi::OutputRecord>();
      if (reader.ok() && row.kind == abi::RowKind::kOutput)
        pieces.push_back(
            {thread.state.id, row.ordinal, row.ticks, record, std::string(reader.rest())});
    }
  }
  if (outline.threads.size() > 1) {
    std::ranges::sort(pieces, {},
                      [](const OutputPiece& one) { return std::pair(one.ticks, one.sequence); });
  }
  return pieces;
}

}  // namespace sensorium::convert
