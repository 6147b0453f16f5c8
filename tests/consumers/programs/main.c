#include <stdio.h>
#include <stdlib.h>

unsigned work(unsigned iterations);

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  printf("%u\n", work(atoi(argv[1])));
  return 0;
}
