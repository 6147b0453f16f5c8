// Drives the LBR unit from a core of one's own: turns it on, retires six jumps, and reads back the
// four that it has kept.
#include <tlm_utils/simple_initiator_socket.h>

#include <iostream>

#include "models/lbr/lbr.hpp"

using namespace lbrsim;

constexpr u32 kDepth = 4;

class TinyCore : public sc_core::sc_module {
 public:
  tlm_utils::simple_initiator_socket<TinyCore> msr{"msr"};
  sc_core::sc_port<BranchObserver> branches{"branches"};

  explicit TinyCore(const sc_core::sc_module_name& name) : sc_module(name) {
    SC_HAS_PROCESS(TinyCore);
    SC_THREAD(run);
  }

 private:
  void run() {
    access(tlm::TLM_WRITE_COMMAND, msr::kDebugControl, msr::debug_control::kRecord);
    for (u64 jump = 1; jump <= 6; ++jump) {
      const RetiredBranch branch{.from = 0x1000 * jump,
                                 .to = 0x1000 * jump + 0x80,
                                 .cycle = 10 * jump,
                                 .kind = BranchKind::jump,
                                 .taken = true,
                                 .from_user = true,
                                 .to_user = true};
      branches->retire({&branch, 1});
    }

    constexpr u32 kFrom = 0x680, kTo = 0x6C0;
    const u64 tos = access(tlm::TLM_READ_COMMAND, msr::kLbrTos);
    for (u32 age = 0; age < kDepth; ++age) {
      const u32 slot = (tos - age) % kDepth;
      std::cout << std::hex << access(tlm::TLM_READ_COMMAND, kFrom + slot) << " -> "
                << access(tlm::TLM_READ_COMMAND, kTo + slot) << '\n';
    }
  }

  u64 access(tlm::tlm_command command, u32 address, u64 value = 0) {
    tlm::tlm_generic_payload transaction;
    prepare_msr_access(transaction, command, address, value);
    sc_core::sc_time delay;
    msr->b_transport(transaction, delay);
    if (!transaction.is_response_ok()) SC_REPORT_ERROR(name(), "#GP");
    return value;
  }
};

int sc_main(int, char*[]) {
  TinyCore core("core");
  lbr::Lbr lbr("lbr", {.depth = kDepth}, Clock({1, sc_core::SC_NS}));
  core.msr(lbr.msr);
  core.branches(lbr);
  sc_core::sc_start();
  return 0;
}
