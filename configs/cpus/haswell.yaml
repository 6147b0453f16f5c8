# Intel Haswell, without TSX
lbr:
  depth: 16
  format: 4
  base_address: 0x680
  filter: fine
  call_stack: auto
pmu:
  vendor: intel
  freeze: legacy
  counters: 4
  counter_bits: 48
  skid: 30
