// Loads the library that it is given, and runs its work() on a thread named "worker".
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>

static void* run(void* library) {
  pthread_setname_np(pthread_self(), "worker");
  unsigned (*work)(unsigned) = (unsigned (*)(unsigned))dlsym(library, "work");
  work(50000);
  return NULL;
}

int main(int argc, char** argv) {
  void* library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
  pthread_t thread;
  if (library == NULL || pthread_create(&thread, NULL, run, library) != 0) return 1;
  return pthread_join(thread, NULL);
}
