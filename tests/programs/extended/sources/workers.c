#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_barrier_t barrier;

static void* work(void* argument) {
  double* sum = argument;
  pthread_barrier_wait(&barrier);
  for (int i = 1; i < 1000; ++i) *sum += sqrt(i) * log(i);
  return NULL;
}

int main(void) {
  double sums[3] = {0, 1, 2};
  pthread_t threads[3];
  pthread_barrier_init(&barrier, NULL, 3);
  for (int i = 0; i < 3; ++i) pthread_create(&threads[i], NULL, work, &sums[i]);
  for (int i = 0; i < 3; ++i) pthread_join(threads[i], NULL);
  printf("%.4f %.4Lg %d\n", sums[0], (long double)sums[2] / 3, system("exit 2"));
  return 0;
}
