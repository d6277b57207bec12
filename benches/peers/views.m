// A view tree: layout, hit testing, events that bubble up through weak parents, building and freeing.
#include "programs.h"

BEGIN_METHODS

enum { DEPTH = 6, FAN_OUT = 4, VIEWS_PER_WINDOW = 5461 };

typedef enum { CLICK, KEY } Event;
typedef struct { double x, y; } Point;
typedef struct { double x, y, width, height; } Rect;

@interface View : Root { @public long tag; Rect frame; WEAK_IVAR View *parent; List children; }
@property(ATOMICITY) Rect frame;
@property(ATOMICITY, WEAK) View *parent;
@end

@implementation View
@synthesize frame, parent;

- (void)dealloc {
  clear(&children);
  SUPER_DEALLOC;
}

- (void)addChild:(View *)child {
  child.parent = self;
  push(&children, child);
}

- (void)layOut:(Rect)rect { self.frame = rect; }

- (View *)hitTest:(Point)point {
  Rect rect = self.frame;
  BOOL isInside = point.x >= rect.x && point.x < rect.x + rect.width
    && point.y >= rect.y && point.y < rect.y + rect.height;
  if (!isInside) return nil;
  FOR_EACH(View, child, children) {
    View *deeper = [child hitTest:point];
    if (deeper) return deeper;
  }
  return self;
}

// Returns the tag of the view that took the event, or 0.
- (long)handle:(Event)event { return [self.parent handle:event]; }
@end

@interface Stack : View @end
@interface Stack (Abstract)
- (Rect)slot:(Rect)rect index:(long)index count:(long)count;
@end

@implementation Stack
- (void)layOut:(Rect)rect {
  [super layOut:rect];
  FOR_EACH(View, child, children) [child layOut:[self slot:rect index:childIndex count:children.count]];
}
@end

@interface Row : Stack @end
@implementation Row
- (Rect)slot:(Rect)rect index:(long)index count:(long)count {
  double width = rect.width / count;
  return (Rect){rect.x + width * index, rect.y, width, rect.height};
}
@end

@interface Column : Stack @end
@implementation Column
- (Rect)slot:(Rect)rect index:(long)index count:(long)count {
  double height = rect.height / count;
  return (Rect){rect.x, rect.y + height * index, rect.width, height};
}
@end

@interface Window : Row @end
@implementation Window
- (long)handle:(Event)event { return tag; }
@end

@interface Label : View @end
@implementation Label
- (void)layOut:(Rect)rect { [super layOut:(Rect){rect.x + 4, rect.y + 4, rect.width - 8, rect.height - 8}]; }
@end

@interface Button : View @end
@implementation Button
- (long)handle:(Event)event { return event == CLICK ? tag : [super handle:event]; }
@end

typedef struct { List windows, leaves; long viewCount; } Scene;

// Adds a view with `depth` levels of views below it to `parent`, or else as a window.
static void grow(Scene *scene, UNOWNED View *parent, int depth) {
  // GCC's runtime looks a class up by name each time that code names it.
  static Class button, label, window, row, column;
  if (!button) {
    button = objc_getClass("Button"), label = objc_getClass("Label"), window = objc_getClass("Window");
    row = objc_getClass("Row"), column = objc_getClass("Column");
  }
  long tag = ++scene->viewCount;
  Class leaf = tag % 3 == 0 ? button : label, stack = depth % 2 == 0 ? row : column;
  View *view = [(depth == 0 ? leaf : depth == DEPTH ? window : stack) new];
  view->tag = tag;
  if (depth == 0) push(&scene->leaves, view);
  else for (int i = 0; i < FAN_OUT; i++) grow(scene, view, depth - 1);
  if (parent) [parent addChild:view];
  else push(&scene->windows, view);
  RELEASE(view);
}

static Scene build(long windows) {
  Scene scene = {0};
  for (long i = 0; i < windows; i++) grow(&scene, nil, DEPTH);
  return scene;
}

static Scene shown;

static long lay_out(long size) {
  FOR_EACH(View, window, shown.windows) [window layOut:(Rect){0, 0, 4096, 4096}];
  long sum = 0;
  for (long i = 0; i < shown.leaves.count; i += 61) {
    Rect rect = [(BRIDGE View *)shown.leaves.items[i] frame];
    sum += rect.x + rect.y + rect.width + rect.height;
  }
  return sum;
}

static long hit_test(long size) {
  long sum = 0;
  FOR_EACH(View, window, shown.windows) {
    for (int n = 0; n < 1000; n++) sum += [window hitTest:(Point){n * 1237 % 4096, n * 2903 % 4096}]->tag;
  }
  return sum;
}

static long bubble(long size) {
  long sum = 0;
  FOR_EACH(View, leaf, shown.leaves) sum += [leaf handle:leafIndex % 2 == 0 ? CLICK : KEY];
  return sum;
}

static long build_and_free(long size) {
  Scene scene = build(size);
  clear(&scene.windows);
  clear(&scene.leaves);
  return scene.viewCount;
}

static void time_program(long size) {
  POOL { shown = build(size); }
  double total = time_row("views: lay out", lay_out, size);
  total += time_row("views: hit test", hit_test, size);
  total += time_row("views: bubble", bubble, size);
  total += time_row("views: build and free", build_and_free, size);
  printf("views\t%.0f\n", total);
}

static long populate(long thousands) {
  return build((thousands * 1000 + VIEWS_PER_WINDOW - 1) / VIEWS_PER_WINDOW).viewCount;
}

END_METHODS
