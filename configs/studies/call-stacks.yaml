description: How deep must the LBR be to hold whole call stacks?
base:
  cpu: skylake
  sampling: {period: 50021, branch_filter: [call_stack, u]}
workloads: ../../build/workloads/suite/programs.yaml
sweep:
  lbr.depth: [8, 16, 32, 64, 128]
seeds: 3
slowdown: false
show: [stacks.max_depth]
targets:
  accuracy.complete_stacks: ">= 0.95"
