# Intel Core 2
lbr:
  depth: 4
  format: 1
  base_address: 0x40
  filter: none
  call_stack: false
pmu:
  vendor: intel
  freeze: legacy
  counters: 2
  counter_bits: 40
  skid: 30
