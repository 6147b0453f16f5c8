description: What depth does for an edge profile when every design may cost the same time.
base:
  cpu: skylake
  sampling: {overhead_budget: 0.1, branch_filter: [any, u]}
workloads: ../../build/workloads/suite/programs.yaml
sweep:
  lbr.depth: [2, 4, 8, 16, 32, 64]
seeds: 3
slowdown: false
show: [accuracy.block_overlap]
