// What richards.m, deltablue.m and views.m share: a root class, a list, and the measuring that
// benches/programs/measure.rs does for Rust. Each follows its twin in benches/programs/classes, with
// a property where that has one, and an instance variable where that has a plain field.
//
// ATOMICITY is `atomic` or `nonatomic`. Unless ARC is defined, the macros below count references by
// hand, locals own nothing, and a weak reference is a bare pointer.
#include <assert.h>
#include <objc/runtime.h>
#include <unistd.h>
#include "timing.h"

#ifdef ARC
// Spares each method the retain and release of its arguments, which the callers here keep alive.
#define BEGIN_METHODS _Pragma("clang attribute push(__attribute__((objc_externally_retained)), apply_to = any(function, objc_method))")
#define END_METHODS _Pragma("clang attribute pop")
#define WEAK weak
#define WEAK_IVAR __weak
#define UNOWNED __unsafe_unretained
#define BRIDGE __bridge
#define POOL @autoreleasepool
#define RETAIN(object) (object)
#define RELEASE(object)
#define DEALLOC_BY_HAND(...)
#define SUPER_DEALLOC
#define RETAINED_POINTER(object) ((__bridge_retained void *)(object))
#define OWNED_OBJECT(pointer) ((__bridge_transfer id)(pointer))
#else
#define BEGIN_METHODS
#define END_METHODS
#define WEAK assign
#define WEAK_IVAR
#define UNOWNED
#define BRIDGE
#define POOL
#define RETAIN(object) [(object) retain]
#define RELEASE(object) [(object) release]
#define DEALLOC_BY_HAND(...) - (void)dealloc { __VA_ARGS__; [super dealloc]; }
#define SUPER_DEALLOC [super dealloc]
#define RETAINED_POINTER(object) ((void *)[(object) retain])
#define OWNED_OBJECT(pointer) ((id)(pointer))
#endif

// The runtime's own functions, with types that ARC leaves alone.
extern void *create_instance(Class, size_t) __asm__("class_createInstance");
extern void dispose(void *) __asm__("object_dispose");

// Under ARC it has no `retain` or `release`, so libobjc2 counts references without sending messages.
__attribute__((objc_root_class))
@interface Root {
  Class isa;
#ifndef ARC
  long extraReferences;
#endif
}
+ (id)new;
- (void)dealloc;
@end

@implementation Root
+ (id)new { return OWNED_OBJECT(create_instance(self, 0)); }
- (void)dealloc { dispose((BRIDGE void *)self); }
#ifndef ARC
- (id)retain { extraReferences++; return self; }
- (void)release { if (extraReferences-- == 0) [self dealloc]; }
#endif
@end

// A growing array that owns its objects. It takes no message and no lock, so NSMutableArray is slower.
typedef struct { void **items; long count, capacity; } List;

// As in `for (... in ...)`, the variable is not retained.
#define FOR_EACH(Type, name, list) \
  for (long name##Index = 0; name##Index < (list).count; name##Index++) \
    for (UNOWNED Type *name = (BRIDGE Type *)(list).items[name##Index]; name; name = nil)

static inline void push(List *list, UNOWNED id object) {
  if (list->count == list->capacity) {
    list->capacity = list->capacity ? 2 * list->capacity : 4;
    list->items = realloc(list->items, list->capacity * sizeof(void *));
  }
  list->items[list->count++] = RETAINED_POINTER(object);
}

// The caller owns the object.
#define POP(list) OWNED_OBJECT((list).items[--(list).count])

static inline void release_pointer(void *pointer) {
  id object = OWNED_OBJECT(pointer);
  RELEASE(object);
}

static inline void remove_object(List *list, UNOWNED id object) {
  long kept = 0;
  for (long i = 0; i < list->count; i++) {
    if (list->items[i] == (BRIDGE void *)object) release_pointer(list->items[i]);
    else list->items[kept++] = list->items[i];
  }
  list->count = kept;
}

static inline void clear(List *list) {
  for (long i = 0; i < list->count; i++) release_pointer(list->items[i]);
  free(list->items);
  *list = (List){0};
}

// Prints the best time of `work` in nanoseconds, and its result, which must never change.
static double time_row(const char *row, long (*work)(long size), long size) {
  long result, again;
  POOL { result = work(size); }
  double began = now_ns(), best = 1e30;
  for (int repeats = 0; repeats < 4 || now_ns() - began < 40e6; repeats++) {
    double start = now_ns();
    POOL { again = work(size); }
    double taken = now_ns() - start;
    if (taken < best) best = taken;
    assert(again == result);
  }
  printf("%s\t%.0f\nresult of %s\t%ld\n", row, best, row, result);
  return best;
}

static long resident_bytes(void) {
  long pages = 0;
  FILE *file = fopen("/proc/self/statm", "r");
  assert(file && fscanf(file, "%*ld %ld", &pages) == 1);
  fclose(file);
  return pages * sysconf(_SC_PAGESIZE);
}

// Each program defines these two, as in the `Program` of measure.rs.
static void time_program(long size);
static long populate(long thousands);

int main(void) {
  const char *job = getenv("JOB");
  if (strcmp(job, "memory") != 0) {
    time_program(atol(job));
    return 0;
  }
  long count;
  POOL { populate(1); }
  long before = resident_bytes();
  POOL { count = populate(200); }
  printf("memory of %s\t%f\n", getenv("PROGRAM"), (double)(resident_bytes() - before) / count);
}
