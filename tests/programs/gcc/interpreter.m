// Runs one program on GCC's libobjc. It reads what mod.rs writes, and puts the trace on standard
// error. program.rs says what each step means.
//
// Look-up, super, +initialize, resolution and changes to methods are libobjc's own. Closures and the
// stages of forwarding, which it leaves to a Foundation, are built here from its public functions.
#include <assert.h>
#include <objc/Object.h>
#include <objc/message.h>
#include <objc/runtime.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define LOG(format, ...) fprintf(stderr, format "\n", ##__VA_ARGS__)
#define LIMIT 1000

// A number or a list.
typedef struct Node {
  long number, count;
  struct Node *at;
} Node;

static Node parse(void) {
  Node node = {0};
  if (scanf(" %ld", &node.number) == 1) return node;
  assert(getchar() == '(');
  for (char next; scanf(" %c", &next) == 1 && next != ')';) {
    ungetc(next, stdin);
    node.at = realloc(node.at, ++node.count * sizeof(Node));
    node.at[node.count - 1] = parse();
  }
  return node;
}

// Every method here takes and returns one word, so that one set of trampolines serves them all.
typedef intptr_t Word;
typedef Word (*Code)(id, SEL, Word);
#define TYPES "q24@0:8q16"

static Class classes[LIMIT];
static id objects[LIMIT];
static SEL selectors[5];
static int class_count, object_count, fuel;
static const char *failure;

static void step(Node step, id this);

static BOOL spend(void) { return fuel > 0 ? fuel--, YES : NO; }

static Word mix(Word id, Word value) { return (uint32_t)(value * 31 + id); }

static Word fail(const char *reason) {
  failure = reason;
  @throw objects[0];
  return 0;
}

static void nested(Node node, id this) {
  if (node.count && spend()) step(node, this);
}

static BOOL is_class(id object) { return class_isMetaClass(object_getClass(object)); }

static const char *name(id object) {
  static char text[64];
  if (is_class(object)) return class_getName((Class)object);
  int index = 0;
  while (objects[index] != object) index++;
  sprintf(text, "%s#%d", object_getClassName(object), index);
  return text;
}

static id object_at(Node node, id this) {
  if (!node.count) return this;
  long index = node.at[1].number;
  return node.at[0].number ? (id)classes[index % class_count] : objects[index % object_count];
}

static Class class_at(Node node, id this) {
  if (node.count) return classes[node.at[0].number % class_count];
  return is_class(this) ? (Class)this : object_getClass(this);
}

static Class side_of(Class class, BOOL meta) { return meta ? object_getClass((id)class) : class; }

static Class side_at(Node node, id this) {
  return side_of(class_at(node.at[0], this), node.at[1].number);
}

static Code as_code(IMP imp) { return (Code)(void *)imp; }

static IMP as_imp(Code code) { return (IMP)(void *)code; }

// Forwarding.

@interface Object (Forwarding)
- (id)targetFor:(SEL)selector;
- (Word)handle:(Word *)invocation;
@end

// The root gets these at run time. GCC would copy compiled ones to its metaclass, and class
// receivers would then miss a change to them.
static Word no_target(id self, SEL sent, Word selector) { return 0; }
static Word no_handler(id self, SEL sent, Word invocation) { return fail("unrecognized"); }

static Word missing(id self, SEL selector, Word n);

// Goes on with a message for which the look-up of `selector` found `imp`. Bodies see `sent`.
static Word call(IMP imp, id self, SEL selector, SEL sent, Word n) {
  if (as_code(imp) != missing) return as_code(imp)(self, sent, n);
  id target = [self targetFor:selector];
  if (target && target != self)
    return call(objc_msg_lookup(target, selector), target, selector, sent, n);
  Word invocation[] = {(Word)selector, n};
  return [self handle:invocation];
}

static Word missing(id self, SEL selector, Word n) {
  return call(as_imp(missing), self, selector, selector, n);
}

static IMP on_miss(id receiver, SEL selector) { return as_imp(missing); }

static Word send(id to, SEL selector, Word n) {
  return as_code(objc_msg_lookup(to, selector))(to, selector, n);
}

// The compiled classes, as in real/classes.rs.

static Word plain(int number, id self, Word n) {
  LOG("compiled %d %s %ld", number, name(self), n);
  return mix(number, n);
}

#define CALLING(number, next) \
  { Word alone = plain(number, self, n++); return spend() ? mix(number, next) : alone; }

@interface Base : Object @end
@interface Base (Dynamic)
- (Word)d:(Word)n;
@end
@implementation Base
+ (void)initialize { LOG("initialize 1 %s", name(self)); }
- (Word)a:(Word)n { return plain(1, self, n); }
- (Word)b:(Word)n CALLING(2, [self a:n])
- (Word)c:(Word)n { return plain(3, self, n); }
+ (Word)a:(Word)n { return plain(4, self, n); }
+ (Word)b:(Word)n CALLING(5, [self a:n])
@end

@interface Middle : Base @end
@implementation Middle
- (Word)a:(Word)n CALLING(6, [super a:n])
+ (Word)a:(Word)n CALLING(7, [super a:n])
@end

@interface Leaf : Middle @end
@implementation Leaf
+ (void)initialize { LOG("initialize 2 %s", name(self)); }
- (Word)a:(Word)n CALLING(8, [super a:n])
- (Word)b:(Word)n CALLING(9, [super b:n])
- (Word)d:(Word)n CALLING(10, [super d:n])
+ (Word)b:(Word)n CALLING(11, [super b:n])
@end

@interface Other : Base @end
@implementation Other
- (Word)c:(Word)n { return plain(12, self, n); }
@end

// Closures. libobjc cannot make an IMP at run time, so each takes the next of a fixed set.

typedef struct Closure {
  Word (*run)(struct Closure *, id, SEL, Word);
  Node node;
  // Where it was installed, and the class's own method that it replaced.
  Class class;
  BOOL meta;
  SEL selector;
  IMP replaced;
} Closure;

static Closure closures[LIMIT];
static int closure_count;

#define TEN(each, n) \
  each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) \
  each(n##5) each(n##6) each(n##7) each(n##8) each(n##9)
#define HUNDRED(each, n) \
  TEN(each, n##0) TEN(each, n##1) TEN(each, n##2) TEN(each, n##3) TEN(each, n##4) \
  TEN(each, n##5) TEN(each, n##6) TEN(each, n##7) TEN(each, n##8) TEN(each, n##9)
#define TRAMPOLINES(each) HUNDRED(each, 1) HUNDRED(each, 2) HUNDRED(each, 3) HUNDRED(each, 4)
#define DEFINE(n) \
  static Word trampoline##n(id self, SEL sent, Word argument) { \
    return closures[n - 100].run(&closures[n - 100], self, sent, argument); \
  }
#define MENTION(n) trampoline##n,

TRAMPOLINES(DEFINE)
static const Code trampolines[] = {TRAMPOLINES(MENTION)};

static Method own_method(Class side, SEL selector) {
  Method *methods = class_copyMethodList(side, NULL), own = NULL;
  for (Method *it = methods; it && *it; it++)
    if (sel_isEqual(method_getName(*it), selector)) own = *it;
  free(methods);
  return own;
}

// GCC writes a changed method straight into its own class's dispatch table. So the class must have
// one, and not the placeholder that all unused classes share,
static void before_change(Class side) { class_respondsToSelector(side, selectors[0]); }

// and its subclasses keep the old method until their tables are rebuilt, which adding a method does.
static void after_change(Class side) {
  static int changes;
  char unused[32];
  sprintf(unused, "change%d:", changes++);
  class_addMethod(side, sel_registerName(unused), as_imp(missing), TYPES);
}

// Says whether the method was added. GCC's class_replaceMethod is of no use for `replace`, because
// it overwrites an inherited method in the superclass.
static BOOL install(Closure closure, BOOL replace) {
  assert(closure_count < sizeof trampolines / sizeof *trampolines);
  Class side = side_of(closure.class, closure.meta);
  IMP imp = as_imp(trampolines[closure_count]);
  Closure *stored = &closures[closure_count++];
  *stored = closure;
  if (class_addMethod(side, closure.selector, imp, TYPES)) return YES;
  if (!replace) return NO;
  // +initialize is never looked up in a table, and making the table would run it.
  if (!sel_isEqual(closure.selector, @selector(initialize))) before_change(side);
  stored->replaced = method_setImplementation(own_method(side, closure.selector), imp);
  after_change(side);
  return NO;
}

static Word original(Closure *closure, id self, SEL sent, Word n) {
  if (closure->replaced) return as_code(closure->replaced)(self, sent, n);
  struct objc_super above = {self, class_getSuperclass(side_of(closure->class, closure->meta))};
  if (!above.super_class) return fail("no original");
  return call(objc_msg_lookup_super(&above, closure->selector), self, closure->selector, sent, n);
}

static Word run_body(Closure *closure, id self, SEL sent, Word n) {
  Node *body = closure->node.at;
  LOG("body %ld %s %s %ld", body[0].number, name(self), sel_getName(sent), n);
  nested(body[1], self);
  return mix(body[0].number, body[2].number ? original(closure, self, sent, n + 1) : n);
}

static Word run_initializer(Closure *closure, id self, SEL sent, Word unused) {
  LOG("initialize %ld %s", closure->node.at[0].number, name(self));
  nested(closure->node.at[1], self);
  return 0;
}

static Word run_resolver(Closure *closure, id self, SEL sent, Word argument) {
  SEL selector = (SEL)argument;
  Node *resolver = closure->node.at, known = resolver[0], body = resolver[1];
  LOG("resolve %ld %s %s", body.at[0].number, name(self), sel_getName(selector));
  Class class = resolver[2].number ? closure->class : (Class)self;
  BOOL meta = sel_isEqual(sent, @selector(resolveClassMethod:));
  for (int i = 0; i < known.count; i++)
    if (sel_isEqual(selectors[known.at[i].number], selector))
      install((Closure){run_body, body, class, meta, selector}, NO);
  return resolver[3].number;
}

static Word run_target(Closure *closure, id self, SEL sent, Word selector) {
  LOG("target %s %s", name(self), sel_getName((SEL)selector));
  return spend() ? (Word)object_at(closure->node, self) : 0;
}

static Word run_handler(Closure *closure, id self, SEL sent, Word invocation) {
  SEL selector = (SEL)((Word *)invocation)[0];
  Word n = ((Word *)invocation)[1];
  LOG("handler %s %s %ld", name(self), sel_getName(selector), n);
  if (closure->node.count && spend()) return send(object_at(closure->node.at[0], self), selector, n);
  return mix(0, n);
}

// Steps.

static Closure closure_at(Node side, id this, SEL selector, typeof(&run_body) run, Node node) {
  return (Closure){run, node, class_at(side.at[0], this), side.at[1].number, selector};
}

// Making or moving an object counts as a message to its class, as `[class alloc]` would be.
static Class messaged(Class class) {
  [class isEqual:nil];
  return class;
}

static void define(Class superclass, Node methods) {
  char *name = malloc(16);
  sprintf(name, "Built%d", class_count);
  Class class = objc_allocateClassPair(superclass, name, 0);
  for (int i = 0; i < methods.count; i++) {
    Node *method = methods.at[i].at;
    Closure body = {run_body, method[2], class, method[0].number, selectors[method[1].number]};
    if (!install(body, NO)) LOG("added twice");
  }
  objc_registerClassPair(class);
  assert(class_count < LIMIT);
  classes[class_count++] = class;
}

#define DONE (-1)

static Word attempt(char letter, Node *it, id this) {
  switch (letter) {
    case 's': {
      Word result = send(object_at(it[0], this), selectors[it[1].number], 0);
      return it[2].number ? DONE : result;
    }
    case 'q': {
      // GCC's class_respondsToSelector does not ask the resolver.
      Class side = object_getClass(object_at(it[0], this));
      return as_code(class_getMethodImplementation(side, selectors[it[1].number])) != missing;
    }
    case 'd':
      define(class_at(it[0], this), it[1]);
      break;
    case 'n': {
      id object = class_createInstance(messaged(class_at(it[0], this)), 0);
      assert(object_count < LIMIT);
      objects[object_count++] = object;
      break;
    }
    case 'c': {
      id object = objects[it[0].number % object_count];
      object_setClass(object, messaged(class_at(it[1], this)));
      break;
    }
    case 'a':
      if (!install(closure_at(it[0], this, selectors[it[1].number], run_body, it[2]), NO))
        fail("already defined");
      break;
    case 'r':
      if (install(closure_at(it[0], this, selectors[it[1].number], run_body, it[2]), YES))
        fail("new");
      break;
    case 'x': {
      Class side = side_at(it[0], this);
      before_change(side);
      method_exchangeImplementations(own_method(side, selectors[it[1].number]),
                                     own_method(side, selectors[it[2].number]));
      after_change(side);
      break;
    }
    case 'i':
      install((Closure){run_initializer, it[1], class_at(it[0], this), YES, @selector(initialize)},
              YES);
      break;
    case 'v': {
      Node *side = it[0].at;
      SEL hook = side[1].number ? @selector(resolveClassMethod:) : @selector(resolveInstanceMethod:);
      install((Closure){run_resolver, it[1], class_at(side[0], this), YES, hook}, YES);
      break;
    }
    case 't':
      install(closure_at(it[0], this, @selector(targetFor:), run_target, it[1]), YES);
      break;
    case 'h':
      install(closure_at(it[0], this, @selector(handle:), run_handler, it[1]), YES);
      break;
    default:
      abort();
  }
  return DONE;
}

static void step(Node node, id this) {
  @try {
    Word result = attempt(node.at[0].number, node.at + 1, this);
    result == DONE ? LOG("= done") : LOG("= %ld", result);
  } @catch (id thrown) {
    LOG("= %s", failure);
  }
}

int main(void) {
  alarm(60);
  setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
  __objc_msg_forward2 = on_miss;
  const char *compiled[] = {"Object", "Base", "Middle", "Leaf", "Other"};
  for (; class_count < 5; class_count++) classes[class_count] = objc_getClass(compiled[class_count]);
  for (int i = 0; i < 5; i++) selectors[i] = sel_registerName((char[]){'a' + i, ':', 0});
  class_addMethod(classes[0], @selector(targetFor:), as_imp(no_target), TYPES);
  class_addMethod(classes[0], @selector(handle:), as_imp(no_handler), TYPES);
  objects[object_count++] = class_createInstance(messaged(classes[0]), 0);

  Node program = parse();
  for (int i = 0; i < program.count; i++) {
    fuel = FUEL;
    step(program.at[i], objects[0]);
  }
}
