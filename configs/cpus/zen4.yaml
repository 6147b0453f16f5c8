# AMD Zen 4
lbr:
  depth: 16
  format: amd
  filter: fine
  call_stack: false
pmu:
  vendor: amd
  freeze: streamlined
  counters: 6
  counter_bits: 48
  skid: 30
