#include "models/interfaces/msr_bank.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <string>

#include "common/error.hpp"

namespace lbrsim {
namespace {

bool is_one_word(const tlm::tlm_generic_payload& transaction) {
  const unsigned width = transaction.get_streaming_width();  // A new payload has 0.
  return transaction.get_data_length() == sizeof(u64) && (width == 0 || width >= sizeof(u64));
}

// A pattern that is shorter than the data repeats, and what goes beyond the data is not used.
bool enables_every_byte(const tlm::tlm_generic_payload& transaction) {
  if (transaction.get_byte_enable_ptr() == nullptr) return true;
  const std::span pattern(transaction.get_byte_enable_ptr(),
                          std::min<std::size_t>(transaction.get_byte_enable_length(), sizeof(u64)));
  return !pattern.empty() &&
         std::ranges::all_of(pattern, [](u8 byte) { return byte == TLM_BYTE_ENABLED; });
}

}  // namespace

void MsrBank::add(Msr msr) {
  const Msr& added = registers_.try_emplace(msr.address, msr).first->second;
  for (u32 index = 0; index < msr.count; ++index) {
    const u32 address = msr.address + index * msr.stride;
    Slot& slot = slots_[address / kNeighbours][address % kNeighbours];
    if (slot.msr != nullptr) {
      throw Error("the MSRs " + std::string(msr.name) + " and " + std::string(slot.msr->name) +
                  " have the same address");
    }
    slot = {&added, index};
  }
}

void MsrBank::transport(tlm::tlm_generic_payload& transaction) const {
  transaction.set_response_status(respond(transaction));
}

tlm::tlm_response_status MsrBank::respond(const tlm::tlm_generic_payload& transaction) const {
  const auto row = slots_.find(transaction.get_address() / kNeighbours);
  const auto [msr, index] =
      row != slots_.end() ? row->second[transaction.get_address() % kNeighbours] : Slot{};
  if (msr == nullptr) return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  if (transaction.get_command() == tlm::TLM_IGNORE_COMMAND) return tlm::TLM_OK_RESPONSE;
  if (!is_one_word(transaction)) return tlm::TLM_BURST_ERROR_RESPONSE;
  if (!enables_every_byte(transaction)) return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;

  if (msr->is_present && !msr->is_present(index)) return tlm::TLM_GENERIC_ERROR_RESPONSE;
  bool accepted = false;
  u64 value = 0;
  if (transaction.is_write()) {
    std::memcpy(&value, transaction.get_data_ptr(), sizeof value);
    accepted = msr->write && (value & ~msr->writable) == 0 && msr->write(index, value);
  } else if (msr->read) {
    value = msr->read(index);
    std::memcpy(transaction.get_data_ptr(), &value, sizeof value);
    accepted = true;
  }
  return accepted ? tlm::TLM_OK_RESPONSE : tlm::TLM_GENERIC_ERROR_RESPONSE;
}

void prepare_msr_access(tlm::tlm_generic_payload& transaction, tlm::tlm_command command,
                        u32 address, u64& value) {
  transaction.set_command(command);
  transaction.set_address(address);
  transaction.set_data_ptr(reinterpret_cast<unsigned char*>(&value));
  transaction.set_data_length(sizeof value);
  transaction.set_streaming_width(sizeof value);
  transaction.set_byte_enable_ptr(nullptr);
  transaction.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
}

}  // namespace lbrsim
