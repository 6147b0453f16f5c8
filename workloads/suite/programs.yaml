# The suite at its smallest, 20 to 80 million instructions a program. Use the copy that the build
# leaves beside the inputs: `workloads: PATH/build/workloads/suite/programs.yaml`.
gzip: {tasks: [{command: gzip -9 -c text-64k.txt}]}
bzip2: {tasks: [{command: bzip2 -c text-64k.txt}]}
xz: {tasks: [{command: xz -6 -c text-16k.txt}]}
lua: {tasks: [{command: lua5.4 calculator.lua 100}]}
sqlite3: {tasks: [{command: [sqlite3, ":memory:", ".parameter set @size 1000", ".read orders.sql"]}]}
perl: {tasks: [{command: perl concordance.pl text-8k.txt}]}
cc1:
  tasks: [{command: /usr/lib/gcc/x86_64-linux-gnu/12/cc1 -quiet -nostdinc -O2 functions-1.c -o -}]
