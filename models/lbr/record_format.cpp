#include "models/lbr/record_format.hpp"

#include <algorithm>

namespace lbrsim::lbr {
namespace {

constexpr unsigned kAddressBits = 48;

constexpr Field source(unsigned high, unsigned low) { return {high, low, &Record::from}; }
constexpr Field target(unsigned high, unsigned low) { return {high, low, &Record::to}; }
constexpr Field cycles(unsigned high, unsigned low) { return {high, low, &Record::info}; }

constexpr Field kMispredicted{63, 63, &Record::info, 63};
constexpr Field kTsxFlags{62, 61, &Record::info, 61};
constexpr Field kCyclesValid{60, 60, &Record::info, 60};
constexpr Field kType{59, 56, &Record::info, 56};
constexpr Field kValid{63, 63, &Record::info, Record::kValidBit};
constexpr Field kSpeculative{62, 62, &Record::info, Record::kSpeculativeBit};

unsigned width(const Field& part) { return part.high - part.low + 1; }

unsigned stored_width(const Field& part) { return std::min(width(part), kAddressBits); }

}  // namespace

RecordFormat record_format(LbrFormat format) {
  const RegisterLayout plain_from{{source(63, 0)}};
  const RegisterLayout plain_to{{target(63, 0)}};
  const RegisterLayout flagged_from{{kMispredicted, source(62, 0)}};
  switch (format) {
    case LbrFormat::packed_32: return {{{target(63, 32), source(31, 0)}}};
    case LbrFormat::linear:
    case LbrFormat::effective: return {plain_from, plain_to};
    case LbrFormat::flags: return {flagged_from, plain_to};
    case LbrFormat::tsx_flags:
      // As on a part without TSX, which CPUID never offers here.
      return {{{kMispredicted, kTsxFlags, source(60, 0)}, bit(62) | bit(61)}, plain_to};
    case LbrFormat::info:
      return {plain_from, plain_to, {{kMispredicted, kTsxFlags, cycles(15, 0)}}};
    case LbrFormat::timed: return {flagged_from, {{cycles(63, 48), target(47, 0)}}};
    case LbrFormat::linear_info: return {plain_from, plain_to, {{kMispredicted, cycles(15, 0)}}};
    case LbrFormat::architectural:
      return {
          plain_from, plain_to, {{kMispredicted, kTsxFlags, kCyclesValid, kType, cycles(15, 0)}}};
    case LbrFormat::amd: return {flagged_from, {{kValid, kSpeculative, target(60, 0)}}};
  }
  return {};
}

u64 RegisterLayout::read(const Record& record) const {
  u64 value = 0;
  for (const Field& part : fields) {
    value |= (record.*part.word >> part.first & low_bits(width(part))) << part.low;
  }
  return value;
}

bool RegisterLayout::write(Record& record, u64 value) const {
  if (((value ^ sign_extend(value, kAddressBits)) & sign_on_write) != 0) return false;
  value &= ~sign_on_write;
  Record written = record;
  for (const Field& part : fields) {
    const u64 bits = field(value, part.high, part.low);
    if (part.word == &Record::info) {
      written.info = (written.info & ~(low_bits(width(part)) << part.first)) | bits << part.first;
    } else {
      written.*part.word = sign_extend(bits, stored_width(part));
    }
  }
  if (read(written) != value) return false;
  record = written;
  return true;
}

unsigned RecordFormat::storage_bits() const {
  unsigned bits = 0;
  for (const RegisterLayout* layout : {&from, &to, &info}) {
    for (const Field& part : layout->fields) bits += stored_width(part);
  }
  return bits;
}

}  // namespace lbrsim::lbr
