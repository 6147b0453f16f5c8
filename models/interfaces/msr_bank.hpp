// Model-specific registers as TLM-2.0 transactions: the address is the MSR's number and the data
// are eight bytes.
#pragma once

#include <tlm_core/tlm_2/tlm_generic_payload/tlm_gp.h>

#include <array>
#include <functional>
#include <map>
#include <string_view>
#include <unordered_map>

#include "common/types.hpp"

namespace lbrsim {

// One register, or a row of like ones. Callbacks get the index within the row.
struct Msr {
  std::string_view name;
  std::string_view description;
  u32 address = 0;
  u32 count = 1;
  u32 stride = 1;
  u64 writable = ~u64{0};                           // A 1 written to any other bit raises #GP.
  std::function<u64(u32 index)> read;               // Without it, reads raise #GP.
  std::function<bool(u32 index, u64 value)> write;  // Without it, or if false, #GP.
  std::function<bool(u32 index)> is_present;        // If false, any access raises #GP.
};

// The registers of one device. An address that it does not have gets TLM_ADDRESS_ERROR_RESPONSE,
// and an access that it refuses gets TLM_GENERIC_ERROR_RESPONSE. A register is read or written
// whole: any other length, streaming, or a disabled byte gets the error that TLM has for it.
class MsrBank {
 public:
  void add(Msr msr);
  void transport(tlm::tlm_generic_payload& transaction) const;

  const std::map<u32, Msr>& by_address() const { return registers_; }

 private:
  struct Slot {
    const Msr* msr = nullptr;
    u32 index = 0;
  };
  // Neighbours are read one after another, so they lie together.
  static constexpr u32 kNeighbours = 32;

  tlm::tlm_response_status respond(const tlm::tlm_generic_payload& transaction) const;

  std::map<u32, Msr> registers_;
  std::unordered_map<u64, std::array<Slot, kNeighbours>> slots_;
};

// Fills in a transaction that reads into `value` or writes from it.
void prepare_msr_access(tlm::tlm_generic_payload& transaction, tlm::tlm_command command,
                        u32 address, u64& value);

}  // namespace lbrsim
