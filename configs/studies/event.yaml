description: Do more samples make an edge profile exact, whichever event triggers them?
base:
  cpu: skylake
  lbr: {depth: 16}
workloads:
  sqlite3:
    tasks:
      - command: [sqlite3, ":memory:", ".parameter set @size 1000", ".read orders.sql"]
        cwd: ../../build/workloads/suite
sweep:
  sampling.event: ["cycles:u", "taken-branches:u"]
  sampling.period: [1009, 10007]
seeds: 3
slowdown: false
