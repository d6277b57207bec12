// Builds CLASSES classes of 20 methods at run time, as benches/scale does, and sends each a first
// message. Prints "build<TAB>ms" and "first_send<TAB>ms".
#include <objc/runtime.h>
#include "timing.h"

enum { METHODS = 20 };

__attribute__((objc_root_class))
@interface Root { Class isa; } @end
@interface Root (Built)
- (long)m0:(long)x;
@end
@implementation Root @end

static long body(id self, SEL cmd, long x) { return x + 1; }

int main(void) {
  long count = atol(getenv("CLASSES")), x = 0;
  Class root = objc_getClass("Root"), *classes = malloc(count * sizeof(Class));
  char name[32];
  SEL selectors[METHODS];
  for (int s = 0; s < METHODS; s++) {
    snprintf(name, sizeof name, "m%d:", s);
    selectors[s] = sel_registerName(name);
  }

  double start = now_ns();
  for (long c = 0; c < count; c++) {
    snprintf(name, sizeof name, "Built%ld", c);
    classes[c] = objc_allocateClassPair(root, name, 0);
    for (int s = 0; s < METHODS; s++) class_addMethod(classes[c], selectors[s], (IMP)body, "q24@0:8q16");
    objc_registerClassPair(classes[c]);
  }
  double built = now_ns();
  for (long c = 0; c < count; c++) x = [(Root *)class_createInstance(classes[c], 0) m0:x];
  printf("build\t%.2f\nfirst_send\t%.2f\n", (built - start) / 1e6, (now_ns() - built) / 1e6);
  return x != count;
}
