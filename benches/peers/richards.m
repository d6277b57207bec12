// Richards: tasks of four kinds pass packets to one another, and the most urgent one runs.
#include "programs.h"

BEGIN_METHODS

enum { HAS_PACKET = 1, WAITING = 2, HELD = 4, DATA_LENGTH = 4 };

@class Task;

@interface Packet : Root { @public BOOL isWork; Packet *link; Task *peer; long datum, data[DATA_LENGTH]; }
@property(ATOMICITY, retain) Packet *link;
@property(ATOMICITY, retain) Task *peer;
@property(ATOMICITY) long datum;
@end

@interface Scheduler : Root { @public Task *handlerA, *handlerB, *deviceA, *deviceB; long queued, held; }
@property(ATOMICITY) long queued;
@property(ATOMICITY) long held;
@end

@interface Task : Root { @public Task *link; long priority, state; Packet *inbox; }
@property(ATOMICITY) long state;
@property(ATOMICITY, retain) Packet *inbox;
@end

@interface Task (Abstract)
- (Task *)step:(Packet *)packet scheduler:(Scheduler *)scheduler;
@end

@implementation Packet
@synthesize link, peer, datum;
DEALLOC_BY_HAND(RELEASE(link); RELEASE(peer))

- (Packet *)appendTo:(Packet *)queue {
  self.link = nil;
  if (!queue) return self;
  Packet *last = queue;
  for (Packet *next; (next = last.link);) last = next;
  last.link = self;
  return queue;
}
@end

@implementation Task
@synthesize state, inbox;
DEALLOC_BY_HAND(RELEASE(link); RELEASE(inbox))

+ (id)newAbove:(Task *)link {
  Task *task = [self new];
  task->link = RETAIN(link);
  task->priority = link ? link->priority + 1 : 0;
  task->state = link ? WAITING : 0;
  return task;
}

- (BOOL)isBlocked {
  long now = self.state;
  return now & HELD || now == WAITING;
}

- (Task *)run:(Scheduler *)scheduler {
  Packet *packet = self.state == (WAITING | HAS_PACKET) ? self.inbox : nil;
  if (packet) {
    Packet *rest = packet.link;
    self.state = rest ? HAS_PACKET : 0;
    self.inbox = rest;
  }
  return [self step:packet scheduler:scheduler];
}

- (BOOL)deliver:(Packet *)packet {
  Packet *queue = self.inbox;
  self.inbox = [packet appendTo:queue];
  self.state = self.state | HAS_PACKET;
  return !queue;
}

- (Task *)wait {
  self.state = self.state | WAITING;
  return self;
}

- (Task *)hold:(Scheduler *)scheduler {
  scheduler.held = scheduler.held + 1;
  self.state = self.state | HELD;
  return link;
}

- (Task *)resume:(Task *)task {
  task.state = task.state & ~HELD;
  return task->priority > priority ? task : self;
}

- (Task *)send:(Packet *)packet scheduler:(Scheduler *)scheduler {
  scheduler.queued = scheduler.queued + 1;
  Task *to = packet.peer;
  packet.peer = self;
  return [to deliver:packet] && to->priority > priority ? to : self;
}
@end

@interface Idle : Task { @public long seed, roundsLeft; } @end
@implementation Idle
- (Task *)step:(Packet *)packet scheduler:(Scheduler *)scheduler {
  if (--roundsLeft == 0) return [self hold:scheduler];
  long odd = seed & 1;
  seed = seed >> 1 ^ (odd ? 0xD008 : 0);
  return [self resume:odd ? scheduler->deviceB : scheduler->deviceA];
}
@end

@interface Worker : Task { BOOL usedB; long letter; } @end
@implementation Worker
- (Task *)step:(Packet *)packet scheduler:(Scheduler *)scheduler {
  if (!packet) return [self wait];
  usedB = !usedB;
  packet.peer = usedB ? scheduler->handlerB : scheduler->handlerA;
  packet.datum = 0;
  for (int i = 0; i < DATA_LENGTH; i++) packet->data[i] = letter = letter % 26 + 1;
  return [self send:packet scheduler:scheduler];
}
@end

@interface Handler : Task { Packet *work, *carriers; }
@property(ATOMICITY, retain) Packet *work;
@property(ATOMICITY, retain) Packet *carriers;
@end

@implementation Handler
@synthesize work, carriers;
DEALLOC_BY_HAND(RELEASE(work); RELEASE(carriers))

- (Task *)step:(Packet *)packet scheduler:(Scheduler *)scheduler {
  if (packet && packet->isWork) self.work = [packet appendTo:self.work];
  else if (packet) self.carriers = [packet appendTo:self.carriers];
  Packet *job = self.work;
  if (!job) return [self wait];
  long done = job.datum;
  if (done >= DATA_LENGTH) {
    self.work = job.link;
    return [self send:job scheduler:scheduler];
  }
  Packet *carrier = self.carriers;
  if (!carrier) return [self wait];
  self.carriers = carrier.link;
  carrier.datum = job->data[done];
  job.datum = done + 1;
  return [self send:carrier scheduler:scheduler];
}
@end

@interface Device : Task { Packet *pending; }
@property(ATOMICITY, retain) Packet *pending;
@end

@implementation Device
@synthesize pending;
DEALLOC_BY_HAND(RELEASE(pending))

- (Task *)step:(Packet *)packet scheduler:(Scheduler *)scheduler {
  if (packet) {
    self.pending = packet;
    return [self hold:scheduler];
  }
  Packet *earlier = self.pending;
  if (!earlier) return [self wait];
  self.pending = nil;
  return [self send:earlier scheduler:scheduler];
}
@end

@implementation Scheduler
@synthesize queued, held;
DEALLOC_BY_HAND(RELEASE(handlerA); RELEASE(handlerB); RELEASE(deviceA); RELEASE(deviceB))

- (void)schedule {
  for (Task *task = deviceB; task;) task = [task isBlocked] ? task->link : [task run:self];
}
@end

static void give(Task *owner, int count, Task *peer, List *packets) {
  for (int i = 0; i < count; i++) {
    Packet *packet = [Packet new];
    packet->isWork = !peer;
    packet.peer = peer;
    [owner deliver:packet];
    push(packets, packet);
    RELEASE(packet);
  }
}

static long run(long size) {
  Scheduler *scheduler = [Scheduler new];
  Idle *idle = [Idle newAbove:nil];
  idle->seed = 1;
  idle->roundsLeft = 1000 * size;
  Task *worker = [Worker newAbove:idle];
  scheduler->handlerA = [Handler newAbove:worker];
  scheduler->handlerB = [Handler newAbove:scheduler->handlerA];
  scheduler->deviceA = [Device newAbove:scheduler->handlerB];
  scheduler->deviceB = [Device newAbove:scheduler->deviceA];

  List packets = {0};
  give(worker, 2, nil, &packets);
  give(scheduler->handlerA, 3, scheduler->deviceA, &packets);
  give(scheduler->handlerB, 3, scheduler->deviceB, &packets);
  [scheduler schedule];

  // A packet and its peer may keep each other alive.
  FOR_EACH(Packet, packet, packets) {
    packet.peer = nil;
    packet.link = nil;
  }
  clear(&packets);
  long queued = scheduler.queued, held = scheduler.held;
  assert(size == 1 ? queued == 2322 && held == 928 : queued == 23246 && held == 9297);
  RELEASE(idle);
  RELEASE(worker);
  RELEASE(scheduler);
  return queued + held;
}

static void time_program(long size) { time_row("richards", run, size); }

static long populate(long thousands) {
  static void *volatile leaked;
  for (long i = 0; i < thousands * 1000; i++) leaked = RETAINED_POINTER([Packet new]);
  return thousands * 1000;
}

END_METHODS
