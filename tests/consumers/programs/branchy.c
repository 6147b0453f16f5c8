// Of every ten iterations, nine call usually() and one calls rarely().
#define SEPARATE __attribute__((noinline)) static

static volatile unsigned sink;

SEPARATE void usually(unsigned value) {
  for (unsigned rest = value % 4 + 1; rest != 0; --rest) sink += rest;
}

SEPARATE void rarely(unsigned value) { sink ^= value; }

SEPARATE void never(void) { sink = 0; }

unsigned work(unsigned iterations) {
  for (unsigned index = 0; index < iterations; ++index) {
    if (index % 10 == 0) {
      rarely(index);
    } else {
      usually(index);
    }
    if (sink == 0xdeadbeef) never();
  }
  return sink;
}
