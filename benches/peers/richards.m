// Martin Richards's scheduler benchmark, as in benches/workloads/richards: tasks and packets are
// linked by index, and every method is a message. Prints "richards<TAB>ns per run".
#include <objc/runtime.h>
#include "timing.h"

enum { NONE = -1, IDLE, WORKER, HANDLER_A, HANDLER_B, DEVICE_A, DEVICE_B };
enum { HAS_PACKET = 1, WAITING = 2, HELD = 4, WORK_PACKETS = 2, ROUNDS = 10000 };

__attribute__((objc_root_class))
@interface Root { Class isa; } @end
@implementation Root
+ (id)new { return class_createInstance(self, 0); }
@end

@class System;
@interface Packet : Root { @public long link, peer, datum, data[4]; } @end
@interface Task : Root { @public long state, inbox; } @end
@interface Task (Abstract)
- (long)step:(long)packet system:(System *)system;
@end
@interface System : Root { @public Task *tasks[6]; Packet *packets[8]; long current, queued, held; } @end

@implementation Packet
- (long)join:(long)own queue:(long)queue system:(System *)system {
  link = NONE;
  if (queue == NONE) return own;
  Packet *last = system->packets[queue];
  while (last->link != NONE) last = system->packets[last->link];
  last->link = own;
  return queue;
}
@end

@implementation Task
- (BOOL)isBlocked { return state & HELD || state == WAITING; }
- (void)mark:(long)bit { state |= bit; }
- (void)unmark:(long)bit { state &= ~bit; }
- (long)wake:(System *)system {
  if (state != (WAITING | HAS_PACKET)) return NONE;
  long packet = inbox;
  inbox = system->packets[packet]->link;
  state = inbox == NONE ? 0 : HAS_PACKET;
  return packet;
}
- (BOOL)deliver:(long)packet system:(System *)system {
  BOOL wasEmpty = inbox == NONE;
  inbox = [system->packets[packet] join:packet queue:inbox system:system];
  [self mark:HAS_PACKET];
  return wasEmpty;
}
@end

@implementation System
- (long)wait { [tasks[current] mark:WAITING]; return current; }
- (long)hold { held++; [tasks[current] mark:HELD]; return current - 1; }
- (long)releaseTask:(long)task { [tasks[task] unmark:HELD]; return task > current ? task : current; }
- (long)queue:(long)packet {
  queued++;
  long to = packets[packet]->peer;
  packets[packet]->peer = current;
  return [tasks[to] deliver:packet system:self] && to > current ? to : current;
}
@end

@interface Idle : Task { @public long seed, left; } @end
@implementation Idle
- (long)step:(long)packet system:(System *)system {
  if (--left == 0) return [system hold];
  long odd = seed & 1;
  seed = seed >> 1 ^ (odd ? 0xD008 : 0);
  return [system releaseTask:odd ? DEVICE_B : DEVICE_A];
}
@end

@interface Worker : Task { @public long handler, letter; } @end
@implementation Worker
- (long)step:(long)packet system:(System *)system {
  if (packet == NONE) return [system wait];
  Packet *work = system->packets[packet];
  work->peer = handler = HANDLER_A + HANDLER_B - handler;
  work->datum = 0;
  for (int i = 0; i < 4; i++) work->data[i] = letter = letter % 26 + 1;
  return [system queue:packet];
}
@end

@interface Handler : Task { @public long work, devices; } @end
@implementation Handler
- (long)step:(long)packet system:(System *)system {
  if (packet != NONE) {
    long *queue = packet < WORK_PACKETS ? &work : &devices;
    *queue = [system->packets[packet] join:packet queue:*queue system:system];
  }
  long job = work, device = devices;
  if (job == NONE) return [system wait];
  Packet *first = system->packets[job];
  if (first->datum >= 4) { work = first->link; return [system queue:job]; }
  if (device == NONE) return [system wait];
  devices = system->packets[device]->link;
  system->packets[device]->datum = first->data[first->datum++];
  return [system queue:device];
}
@end

@interface Device : Task { @public long pending; } @end
@implementation Device
- (long)step:(long)packet system:(System *)system {
  long before = pending;
  pending = packet;
  if (packet != NONE) return [system hold];
  return before == NONE ? [system wait] : [system queue:before];
}
@end

static void run(void) {
  static const long owners[] = { WORKER, WORKER, HANDLER_A, HANDLER_A, HANDLER_A, HANDLER_B, HANDLER_B, HANDLER_B };
  static const long peers[] = { WORKER, WORKER, DEVICE_A, DEVICE_A, DEVICE_A, DEVICE_B, DEVICE_B, DEVICE_B };
  System *system = [System new];
  Idle *idle = [Idle new];
  Worker *worker = [Worker new];
  idle->seed = 1, idle->left = ROUNDS, worker->handler = HANDLER_A;
  system->tasks[IDLE] = idle, system->tasks[WORKER] = worker;
  for (int i = 0; i < 2; i++) {
    Handler *handler = [Handler new];
    Device *device = [Device new];
    handler->work = handler->devices = device->pending = NONE;
    system->tasks[HANDLER_A + i] = handler, system->tasks[DEVICE_A + i] = device;
  }
  for (int i = 0; i < 6; i++) system->tasks[i]->state = i == IDLE ? 0 : WAITING, system->tasks[i]->inbox = NONE;
  for (int i = 0; i < 8; i++) {
    system->packets[i] = [Packet new];
    system->packets[i]->peer = peers[i];
    [system->tasks[owners[i]] deliver:i system:system];
  }
  for (system->current = DEVICE_B; system->current != NONE;) {
    Task *task = system->tasks[system->current];
    system->current = [task isBlocked] ? system->current - 1 : [task step:[task wake:system] system:system];
  }
  if (system->queued != 23246 || system->held != 9297) abort();
  for (int i = 0; i < 6; i++) object_dispose(system->tasks[i]);
  for (int i = 0; i < 8; i++) object_dispose(system->packets[i]);
  object_dispose(system);
}

int main(void) {
  TIME("richards", 10, run());
}
