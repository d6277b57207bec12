// Best of seven timed loops, in nanoseconds per operation. The body may use the counter `i`.
// If ROWS is set, only the workloads whose names contain it are timed.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double now_ns(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1e9 + t.tv_nsec;
}

#define TIME_PER(name, loops, operations, ...) do { \
    if (getenv("ROWS") && !strstr(name, getenv("ROWS"))) break; \
    double best = 1e30; \
    for (int round = 0; round < 7; round++) { \
      double start = now_ns(); \
      for (long i = 0; i < (loops); i++) { __VA_ARGS__; } \
      double each = (now_ns() - start) / (loops) / (operations); \
      if (each < best) best = each; \
    } \
    printf("%s\t%.2f\n", name, best); \
  } while (0)
#define TIME(name, loops, ...) TIME_PER(name, loops, 1, __VA_ARGS__)
