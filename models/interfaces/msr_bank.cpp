#include "models/interfaces/msr_bank.hpp"

#include <cstring>
#include <string>

#include "common/error.hpp"

namespace lbrsim {

void MsrBank::add(Msr msr) {
  const Msr& added = registers_.try_emplace(msr.address, msr).first->second;
  for (u32 index = 0; index < msr.count; ++index) {
    const auto [slot, is_new] =
        slots_.try_emplace(msr.address + index * msr.stride, Slot{&added, index});
    if (!is_new) {
      throw Error("the MSRs " + std::string(msr.name) + " and " +
                  std::string(slot->second.msr->name) + " have the same address");
    }
  }
}

void MsrBank::transport(tlm::tlm_generic_payload& transaction) const {
  const auto slot = slots_.find(transaction.get_address());
  if (slot == slots_.end()) {
    transaction.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    return;
  }
  const auto& [msr, index] = slot->second;
  bool accepted = false;
  u64 value = 0;
  if (transaction.get_data_length() != sizeof value) {
    transaction.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
    return;
  }
  if (transaction.is_write()) {
    std::memcpy(&value, transaction.get_data_ptr(), sizeof value);
    accepted = msr->write && (value & ~msr->writable) == 0 && msr->write(index, value);
  } else if (msr->read) {
    value = msr->read(index);
    std::memcpy(transaction.get_data_ptr(), &value, sizeof value);
    accepted = true;
  }
  transaction.set_response_status(accepted ? tlm::TLM_OK_RESPONSE
                                           : tlm::TLM_GENERIC_ERROR_RESPONSE);
}

void prepare_msr_access(tlm::tlm_generic_payload& transaction, tlm::tlm_command command,
                        u32 address, u64& value) {
  transaction.set_command(command);
  transaction.set_address(address);
  transaction.set_data_ptr(reinterpret_cast<unsigned char*>(&value));
  transaction.set_data_length(sizeof value);
  transaction.set_streaming_width(sizeof value);
  transaction.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
}

}  // namespace lbrsim
