# Intel Nehalem
lbr:
  depth: 16
  format: 3
  base_address: 0x680
  filter: coarse
  call_stack: false
pmu:
  vendor: intel
  freeze: legacy
  counters: 4
  counter_bits: 48
  skid: 30
