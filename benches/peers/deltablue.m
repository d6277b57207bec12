// DeltaBlue: a planner keeps a graph of constraints satisfied as they come and go.
#include "programs.h"

BEGIN_METHODS

enum { WEAKEST = 0, NORMAL = 2, STRONG_DEFAULT = 3, PREFERRED = 4, REQUIRED = 6 };
enum { UNSATISFIED, FORWARD, BACKWARD };

@class Variable;

@interface Constraint : Root { @public long strength; } @end
@interface Constraint (Abstract)
- (void)addToGraph;
- (void)removeFromGraph;
- (void)chooseMethod:(long)mark;
- (BOOL)isSatisfied;
- (void)markUnsatisfied;
- (Variable *)output;
- (void)recalculate;
@end

@interface Variable : Root {
  @public long value, mark, walkStrength; Constraint *determinedBy; BOOL stay; List constraints;
}
@property(ATOMICITY) long value;
@property(ATOMICITY, retain) Constraint *determinedBy;
@property(ATOMICITY) long mark;
@property(ATOMICITY) long walkStrength;
@property(ATOMICITY) BOOL stay;
@end

@implementation Variable
@synthesize value, determinedBy, mark, walkStrength, stay;

- (void)attach:(Constraint *)constraint { push(&constraints, constraint); }

- (void)detach:(Constraint *)constraint {
  remove_object(&constraints, constraint);
  if (self.determinedBy == constraint) self.determinedBy = nil;
}

- (void)addConsumers:(List *)list {
  Constraint *determining = self.determinedBy;
  FOR_EACH(Constraint, constraint, constraints) {
    if (constraint != determining && [constraint isSatisfied]) push(list, constraint);
  }
}
@end

@implementation Constraint
- (BOOL)isInput { return NO; }
- (void)markInputs:(long)mark {}
- (BOOL)inputsKnown:(long)mark { return YES; }
- (void)execute {}

- (Constraint *)satisfy:(long)mark {
  [self chooseMethod:mark];
  if (![self isSatisfied]) {
    assert(strength != REQUIRED);
    return nil;
  }
  [self markInputs:mark];
  Variable *output = [self output];
  Constraint *overridden = output.determinedBy;
  [overridden markUnsatisfied];
  output.determinedBy = self;
  List todo = {0};
  push(&todo, self);
  while (todo.count) {
    Constraint *next = POP(todo);
    Variable *changed = [next output];
    assert(changed.mark != mark);
    [next recalculate];
    [changed addConsumers:&todo];
    RELEASE(next);
  }
  clear(&todo);
  output.mark = mark;
  return overridden;
}
@end

@interface Unary : Constraint { Variable *variable; BOOL satisfied; } @end
@implementation Unary
DEALLOC_BY_HAND(RELEASE(variable))

+ (id)newOn:(Variable *)variable strength:(long)strength {
  Unary *unary = [self new];
  unary->variable = RETAIN(variable);
  unary->strength = strength;
  return unary;
}

- (void)addToGraph { [variable attach:self]; }
- (void)removeFromGraph { [variable detach:self]; }
- (void)chooseMethod:(long)mark { satisfied = variable.mark != mark && strength > variable.walkStrength; }
- (BOOL)isSatisfied { return satisfied; }
- (void)markUnsatisfied { satisfied = NO; }
- (Variable *)output { return variable; }

- (void)recalculate {
  variable.walkStrength = strength;
  variable.stay = ![self isInput];
}
@end

@interface Stay : Unary @end
@implementation Stay @end

@interface Edit : Unary @end
@implementation Edit
- (BOOL)isInput { return YES; }
@end

@interface Binary : Constraint { Variable *first, *second; long direction; } @end
@implementation Binary
DEALLOC_BY_HAND(RELEASE(first); RELEASE(second))

+ (id)newFrom:(Variable *)first to:(Variable *)second {
  Binary *binary = [self new];
  binary->first = RETAIN(first);
  binary->second = RETAIN(second);
  binary->strength = REQUIRED;
  return binary;
}

- (Variable *)input { return direction == FORWARD ? first : second; }
- (Variable *)output { return direction == FORWARD ? second : first; }
- (BOOL)inputsStay { return [[self input] stay]; }
- (BOOL)isSatisfied { return direction != UNSATISFIED; }
- (void)markUnsatisfied { direction = UNSATISFIED; }
- (void)markInputs:(long)mark { [[self input] setMark:mark]; }

- (void)addToGraph {
  [first attach:self];
  [second attach:self];
}

- (void)removeFromGraph {
  [first detach:self];
  [second detach:self];
}

- (void)chooseMethod:(long)mark {
  BOOL goesBack = first.mark != mark && (second.mark == mark || first.walkStrength < second.walkStrength);
  Variable *output = goesBack ? first : second;
  BOOL wins = output.mark != mark && strength > output.walkStrength;
  direction = !wins ? UNSATISFIED : goesBack ? BACKWARD : FORWARD;
}

- (BOOL)inputsKnown:(long)mark {
  Variable *input = [self input];
  return input.mark == mark || input.stay || !input.determinedBy;
}

- (void)recalculate {
  Variable *output = [self output];
  long upstream = [[self input] walkStrength];
  output.walkStrength = strength < upstream ? strength : upstream;
  output.stay = [self inputsStay];
  if (output.stay) [self execute];
}
@end

@interface Equality : Binary @end
@implementation Equality
- (void)execute { [[self output] setValue:[[self input] value]]; }
@end

@interface Scale : Binary { @public Variable *scale, *offset; } @end
@implementation Scale
DEALLOC_BY_HAND(RELEASE(scale); RELEASE(offset))

- (void)addToGraph {
  [super addToGraph];
  [scale attach:self];
  [offset attach:self];
}

- (void)removeFromGraph {
  [super removeFromGraph];
  [scale detach:self];
  [offset detach:self];
}

- (void)markInputs:(long)mark {
  [super markInputs:mark];
  scale.mark = mark;
  offset.mark = mark;
}

- (BOOL)inputsStay { return [super inputsStay] && scale.stay && offset.stay; }

- (void)execute {
  if (direction == FORWARD) second.value = first.value * scale.value + offset.value;
  else first.value = (second.value - offset.value) / scale.value;
}
@end

@interface Planner : Root { long lastMark; List variables; } @end
@implementation Planner
- (void)dealloc {
  clear(&variables);
  SUPER_DEALLOC;
}

// The planner owns it.
- (Variable *)variableWithValue:(long)value {
  Variable *variable = [Variable new];
  variable.value = value;
  variable.stay = YES;
  push(&variables, variable);
  RELEASE(variable);
  return variable;
}

- (long)nextMark { return ++lastMark; }

- (void)enforce:(Constraint *)constraint {
  long mark = [self nextMark];
  for (Constraint *next = constraint; next;) next = [next satisfy:mark];
}

// Takes over the caller's reference, where they are counted by hand.
- (void)add:(Constraint *)constraint {
  [constraint addToGraph];
  [self enforce:constraint];
  RELEASE(constraint);
}

- (void)remove:(Constraint *)constraint {
  Variable *output = [constraint output];
  [constraint markUnsatisfied];
  [constraint removeFromGraph];
  output.walkStrength = WEAKEST;
  output.stay = YES;

  List unsatisfied = {0}, todo = {0};
  push(&todo, output);
  while (todo.count) {
    Variable *variable = POP(todo);
    Constraint *determining = variable.determinedBy;
    FOR_EACH(Constraint, next, variable->constraints) {
      if (![next isSatisfied]) {
        push(&unsatisfied, next);
      } else if (next != determining) {
        [next recalculate];
        push(&todo, [next output]);
      }
    }
    RELEASE(variable);
  }
  for (long strength = REQUIRED; strength >= WEAKEST; strength--) {
    FOR_EACH(Constraint, next, unsatisfied) if (next->strength == strength) [self enforce:next];
  }
  clear(&unsatisfied);
  clear(&todo);
}

- (List)plan:(Constraint *)edit {
  long mark = [self nextMark];
  List plan = {0}, todo = {0};
  push(&todo, edit);
  while (todo.count) {
    Constraint *next = POP(todo);
    Variable *output = [next output];
    if (output.mark != mark && [next inputsKnown:mark]) {
      output.mark = mark;
      [output addConsumers:&todo];
      push(&plan, next);
    }
    RELEASE(next);
  }
  clear(&todo);
  return plan;
}

- (void)change:(Variable *)variable to:(long)value {
  Constraint *edit = [Edit newOn:variable strength:PREFERRED];
  [self add:edit];
  List plan = [self plan:edit];
  for (int i = 0; i < 10; i++) {
    variable.value = value;
    FOR_EACH(Constraint, constraint, plan) [constraint execute];
  }
  [self remove:edit];
  clear(&plan);
}

// Breaks the graph's cycles, and returns a sum of its state.
- (long)finish {
  long sum = lastMark;
  FOR_EACH(Variable, variable, variables) {
    sum += variable.value + variable.mark + variable.walkStrength;
    variable.determinedBy = nil;
    clear(&variable->constraints);
  }
  return sum;
}
@end

// Returns the other end of a chain of equal variables.
static Variable *chain(Planner *planner, Variable *first, long length) {
  Variable *last = first;
  for (long i = 0; i < length; i++) {
    Variable *next = [planner variableWithValue:0];
    [planner add:[Equality newFrom:last to:next]];
    last = next;
  }
  return last;
}

static long chain_test(long length) {
  Planner *planner = [Planner new];
  Variable *first = [planner variableWithValue:0];
  Variable *last = chain(planner, first, length);
  [planner add:[Stay newOn:last strength:STRONG_DEFAULT]];
  Constraint *edit = [Edit newOn:first strength:PREFERRED];
  [planner add:edit];
  List plan = [planner plan:edit];
  for (long value = 0; value < 100; value++) {
    first.value = value;
    FOR_EACH(Constraint, constraint, plan) [constraint execute];
    assert(last.value == value);
  }
  clear(&plan);
  long sum = [planner finish];
  RELEASE(planner);
  return sum;
}

static long projection_test(long length) {
  Planner *planner = [Planner new];
  Variable *scale = [planner variableWithValue:10], *offset = [planner variableWithValue:1000];
  Variable *source = nil, *target = nil;
  List targets = {0};
  for (long value = 0; value < length; value++) {
    source = [planner variableWithValue:value];
    target = [planner variableWithValue:value];
    [planner add:[Stay newOn:source strength:NORMAL]];
    Scale *projection = [Scale newFrom:source to:target];
    projection->scale = RETAIN(scale);
    projection->offset = RETAIN(offset);
    [planner add:projection];
    if (value < length - 1) push(&targets, target);
  }

  [planner change:source to:17];
  assert(target.value == 1170);
  [planner change:target to:1050];
  assert(source.value == 5);
  [planner change:scale to:5];
  FOR_EACH(Variable, it, targets) assert(it.value == itIndex * 5 + 1000);
  [planner change:offset to:2000];
  FOR_EACH(Variable, it, targets) assert(it.value == itIndex * 5 + 2000);
  clear(&targets);
  long sum = [planner finish];
  RELEASE(planner);
  return sum;
}

static long run(long size) { return chain_test(100 * size) + projection_test(100 * size); }

static void time_program(long size) { time_row("deltablue", run, size); }

static long populate(long thousands) {
  static void *volatile leaked;
  Planner *planner = [Planner new];
  chain(planner, [planner variableWithValue:0], thousands * 500);
  leaked = RETAINED_POINTER(planner);
  return thousands * 1000;
}

END_METHODS
