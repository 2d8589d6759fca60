// The way from the scout to the main thread: a ring of shared memory, with one packet after the other.
//
//   | kind, size, … | rows | lines |  | kind, size, … | rows | lines |  …
//
// A thread sleeps while the ring is full, or empty. Waking it takes as long as scanning 100 KB, so it is woken only
// when a good part of the ring is ready for it, or when a file has ended.
import type { MessagePort } from "node:worker_threads";
import { type Batch, copyInto, type Views, viewsOf } from "../fast/splitter.ts";
import type { Fault } from "../feed.ts";

/** What both threads are given. The port carries what does not fit in the ring. */
export interface Channel {
  ring: SharedArrayBuffer;
  counters: Int32Array;
  port: MessagePort;
}

/** How reading a file ended. An error that is not `expected` is a bug. */
export type Ending = { fault: Fault } | { error: string; expected: boolean };

/** `bytesRead` is how much of the file was read since the packet before. */
export type Packet = { batch: Batch; bytesRead: number } | { ending: Ending; bytesRead: number };

/** Enough to keep one thread busy while the other waits for a processor. A power of two, as the counters wrap around. */
export const RING_BYTES = 8 * 2 ** 20;
const LARGEST_PACKET = RING_BYTES / 4;
const WAKE_BYTES = RING_BYTES / 8;

// The counters of bytes. Each has a line of the processor's cache to itself.
const WRITTEN = 0;
const TAKEN = 16;
export const COUNTERS = 32;

// The places in a packet's head, which is 32-bit numbers like the rows.
const KIND = 0;
const SIZE = 1;
const BYTES_READ = 2;
const PLACES = 3;
const TEXT_BYTES = 4;
const ADDRESS = 5;
const DROPPED = 6;
const HEAD = 8;
const HEAD_BYTES = 4 * HEAD;

const Kind = { batch: 0, postedBatch: 1, goodEnd: 2, postedEnd: 3, padding: 4 } as const;

const sizeOf = ({ start, end, firstRow, endRow }: Batch): number =>
  HEAD_BYTES * Math.ceil(1 + (4 * (endRow - firstRow) + end - start) / HEAD_BYTES);

function pack({ views, start, end, firstRow, endRow, shift, dropped }: Batch, into: Views, at: number): void {
  const [head, places] = [at / 4, endRow - firstRow];
  into.rows[head + PLACES] = places;
  into.rows[head + TEXT_BYTES] = end - start;
  into.rows[head + ADDRESS] = start - shift;
  into.rows[head + DROPPED] = dropped;
  copyInto(into.bytes, at + HEAD_BYTES, views.bytes.subarray(4 * firstRow, 4 * endRow));
  copyInto(into.bytes, at + HEAD_BYTES + 4 * places, views.bytes.subarray(start, end));
}

function unpack(views: Views, at: number, scanner: object): Batch {
  const inHead = (place: number) => views.rows[at / 4 + place] ?? 0;
  const firstRow = (at >> 2) + HEAD;
  const endRow = firstRow + inHead(PLACES);
  const start = 4 * endRow;
  const end = start + inHead(TEXT_BYTES);
  return { views, start, end, firstRow, endRow, shift: start - inHead(ADDRESS), dropped: inHead(DROPPED), scanner };
}

const crossesWakePoint = (from: number, to: number): boolean => ((from ^ to) & -WAKE_BYTES) !== 0;

/** The scout's end. */
export class Sender {
  private readonly views: Views;
  private written = 0;
  private bytesRead = 0;

  constructor(private readonly channel: Channel) {
    this.views = viewsOf(channel.ring);
  }

  /** The next packet tells of these bytes of the file. */
  countRead(bytes: number): void {
    this.bytesRead += bytes;
  }

  sendBatch(batch: Batch): void {
    const size = sizeOf(batch);
    if (size <= LARGEST_PACKET) {
      pack(batch, this.views, this.roomFor(size));
      this.publish(Kind.batch, size);
      return;
    }
    const own = new ArrayBuffer(size);
    pack(batch, viewsOf(own), 0);
    // It takes the room of the largest packet all the same, so that only a few such batches wait at a time.
    this.roomFor(LARGEST_PACKET);
    this.channel.port.postMessage(own, [own]);
    this.publish(Kind.postedBatch, LARGEST_PACKET);
  }

  sendEnding(ending: Ending): void {
    const isGood = "fault" in ending && ending.fault === null;
    if (!isGood) this.channel.port.postMessage(ending);
    this.roomFor(HEAD_BYTES);
    this.publish(isGood ? Kind.goodEnd : Kind.postedEnd, HEAD_BYTES);
    Atomics.notify(this.channel.counters, WRITTEN);
  }

  /** Waits for room in one piece, and gives its place. */
  private roomFor(size: number): number {
    const left = RING_BYTES - (this.written & (RING_BYTES - 1));
    if (size > left) {
      this.roomFor(left);
      this.publish(Kind.padding, left);
    }
    const { counters } = this.channel;
    for (;;) {
      const taken = Atomics.load(counters, TAKEN);
      if (((this.written - taken) | 0) + size <= RING_BYTES) return this.written & (RING_BYTES - 1);
      Atomics.wait(counters, TAKEN, taken);
    }
  }

  private publish(kind: number, size: number): void {
    const { written, views } = this;
    const head = (written & (RING_BYTES - 1)) / 4;
    views.rows[head + KIND] = kind;
    views.rows[head + SIZE] = size;
    views.rows[head + BYTES_READ] = kind === Kind.padding ? 0 : this.bytesRead;
    if (kind !== Kind.padding) this.bytesRead = 0;
    this.written = (written + size) | 0;
    Atomics.store(this.channel.counters, WRITTEN, this.written);
    if (crossesWakePoint(written, this.written)) Atomics.notify(this.channel.counters, WRITTEN);
  }
}

/** The main thread's end. */
export class Receiver {
  private readonly views: Views;
  /** Stands for the scout's scanner. Shortcuts hold on to it, so it must not lead to the ring. */
  private readonly scanner = {};
  private taken = 0;
  /** The size of the packet that was given last. Its room is given back when the next is asked for. */
  private held = 0;

  constructor(private readonly channel: Channel) {
    this.views = viewsOf(channel.ring);
  }

  /** Waits for the next packet. It is valid until the one after it is asked for. */
  receive(): Packet {
    const { counters } = this.channel;
    const before = this.taken;
    this.taken = (before + this.held) | 0;
    Atomics.store(counters, TAKEN, this.taken);
    if (crossesWakePoint(before, this.taken)) Atomics.notify(counters, TAKEN);
    while (Atomics.load(counters, WRITTEN) === this.taken) Atomics.wait(counters, WRITTEN, this.taken);

    const { rows } = this.views;
    const at = this.taken & (RING_BYTES - 1);
    const bytesRead = rows[at / 4 + BYTES_READ] ?? 0;
    this.held = rows[at / 4 + SIZE] ?? 0;
    switch (rows[at / 4 + KIND]) {
      case Kind.batch:
        return { batch: unpack(this.views, at, this.scanner), bytesRead };
      case Kind.postedBatch:
        return { batch: unpack(viewsOf(this.posted() as ArrayBuffer), 0, this.scanner), bytesRead };
      case Kind.goodEnd:
        return { ending: { fault: null }, bytesRead };
      case Kind.postedEnd:
        return { ending: this.posted() as Ending, bytesRead };
      default:
        return this.receive();
    }
  }

  private posted(): unknown {
    return process.getBuiltinModule("node:worker_threads").receiveMessageOnPort(this.channel.port)?.message;
  }
}
