// Goes down through N calls of descend(), spinning on the way and at the bottom.
#include <stdlib.h>

static volatile unsigned sink;

__attribute__((noipa)) static void bottom(void) {
  for (unsigned index = 0; index < 100000; ++index) sink += index;
}

__attribute__((noipa)) static void descend(int levels) {
  for (unsigned index = 0; index < 10000; ++index) sink += index;
  if (levels > 1) {
    descend(levels - 1);
  } else {
    bottom();
  }
  ++sink;
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  descend(atoi(argv[1]));
  return 0;
}
