// Times the core operations of an Objective-C runtime. Prints "workload<TAB>ns per operation".
// Needs no Foundation: builds against GCC's libobjc and against GNUstep's libobjc2.
#include <objc/runtime.h>
#include <objc/message.h>
#ifdef __GNUSTEP_RUNTIME__
#include <objc/objc-arc.h>
#include <objc/hooks.h>
#endif
#include "timing.h"

__attribute__((objc_root_class))
@interface Root { Class isa; } @end
@implementation Root
+ (id)new { return class_createInstance(self, 0); }
- (void)dealloc { object_dispose(self); }
- (void)_ARCCompliantRetainRelease {}
@end

@interface Shape : Root { @public long bias; } @end
@implementation Shape
- (long)step:(long)x { return x + bias; }
- (long)chain:(long)x { return x + bias; }
- (long)hooked:(long)x { return x + bias; }
- (long)hook:(long)x { return [self hook:x] + 1; }
+ (long)scale:(long)x { return x + 3; }
@end

#define SUBCLASS(Name, Parent, k) \
  @interface Name : Parent @end \
  @implementation Name \
  - (long)step:(long)x { return x + bias + k; } \
  - (long)chain:(long)x { return [super chain:x] + k; } \
  @end
SUBCLASS(A, Shape, 1) SUBCLASS(B, A, 2) SUBCLASS(C, B, 3)

static long wide_imp(Shape *self, SEL cmd, long x) { return x + self->bias; }
static long other_imp(Shape *self, SEL cmd, long x) { return x - self->bias; }

static BOOL is_kind_of(id object, Class wanted) {
  for (Class c = object_getClass(object); c; c = class_getSuperclass(c))
    if (c == wanted) return YES;
  return NO;
}

enum { CLASSES = 512, SELECTORS = 16 };
#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11) f(12) f(13) f(14) f(15)
#define DECLARE(n) - (long)m##n:(long)x;
#define SELECTOR(n) @selector(m##n:),
#define SEND(n) x = [o m##n:x];
@interface Shape (Wide) EACH(DECLARE) @end

int main(void) {
  Shape *one = [Shape new], *deep = [C new];
  Shape *four[] = { [Shape new], [A new], [B new], [C new] };
  Class shape = objc_getClass("Shape");
  const char *types = method_getTypeEncoding(class_getInstanceMethod(shape, @selector(step:)));
  long x = 0;

  TIME("send_one_class", 20000000, x = [one step:x]);
  TIME("send_four_classes", 20000000, x = [four[i & 3] step:x]);
  TIME("send_super_chain_of_4", 5000000, x = [deep chain:x]);
  TIME("send_class_method", 5000000, x = [Shape scale:x]);

  static Shape *many[CLASSES];
  SEL selectors[] = { EACH(SELECTOR) };
  for (int c = 0; c < CLASSES; c++) {
    char name[32];
    snprintf(name, sizeof name, "Wide%d", c);
    Class cls = objc_allocateClassPair(shape, name, 0);
    for (int s = 0; s < SELECTORS; s++) class_addMethod(cls, selectors[s], (IMP)wide_imp, types);
    objc_registerClassPair(cls);
    many[c] = [cls new];
  }
  TIME_PER("send_512_classes_16_selectors", 1000000, SELECTORS,
           Shape *o = many[(i * 37) & (CLASSES - 1)]; EACH(SEND));

  TIME("responds_to", 5000000, x += class_respondsToSelector(object_getClass(deep), @selector(hooked:)));
  TIME("is_kind_of_depth_3", 5000000, x += is_kind_of(deep, shape));
  TIME("class_by_name", 2000000, x += objc_getClass("Wide100") != Nil);
  TIME("selector_by_name", 1000000, x += sel_registerName("chain:") != NULL);
  TIME("new_and_free", 2000000, [[Shape new] dealloc]);

  Method hooked = class_getInstanceMethod(shape, @selector(hooked:));
  method_exchangeImplementations(hooked, class_getInstanceMethod(shape, @selector(hook:)));
  TIME("send_swizzled_calls_original", 10000000, x = [one hooked:x]);
  Method leaf = class_getInstanceMethod(object_getClass(many[0]), @selector(m0:));
  TIME("replace_then_send", 5000,
       method_setImplementation(leaf, (IMP)(i & 1 ? wide_imp : other_imp)); x = [many[0] m0:x]);

#ifdef __GNUSTEP_RUNTIME__
  static char key;
  id weak = nil;
  TIME("retain_release", 5000000, objc_release(objc_retain(one)));
  objc_storeWeak(&weak, one);
  TIME("weak_upgrade_release", 2000000, objc_release(objc_loadWeakRetained(&weak)));
  objc_setAssociatedObject(one, &key, deep, OBJC_ASSOCIATION_ASSIGN);
  TIME("associated_get", 2000000, x += objc_getAssociatedObject(one, &key) != nil);
#endif
  return x == 42;
}
