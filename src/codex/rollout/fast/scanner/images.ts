// AssemblyScript. Drops the bulk of inline images from a line that is still being read, so that they are never held.

import { literalAt } from "./cursor";
import { betweenCharacters } from "./text";

/** Every image keeps this much, which is enough to tell what it is. */
const KEPT_BYTES: usize = 1024;
const SMALLEST_GAP: usize = 4096;

/** More than fit into one step of input. */
const MOST_GAPS = 128;

/** Pairs of addresses: the start and end of each stretch to drop. */
const gaps = memory.data(8 * MOST_GAPS, 4);
let gapCount = 0;

/** A data URL in `image_url` or in a list of images. The same text as a tool's output is text, and stays. */
function isImage(text: usize): bool {
  if (!literalAt(text, "data:image/")) return false;
  const before = load<u8>(text - 2);
  return before === 0x5b || before === 0x2c || literalAt(text - 12, 'image_url":"');
}

/** Notes that the text which begins at `text` goes on at least as far as `reached`. */
export function noteLongText(text: usize, reached: usize): void {
  if (reached < text + KEPT_BYTES + SMALLEST_GAP || gapCount === MOST_GAPS || !isImage(text)) return;
  const start = betweenCharacters(text + KEPT_BYTES);
  if (gapCount === 0 || load<usize>(gaps + 8 * (gapCount - 1)) !== start) gapCount++;
  store<usize>(gaps + 8 * (gapCount - 1), start);
  store<usize>(gaps + 8 * (gapCount - 1), betweenCharacters(reached), 4);
}

export function forgetGaps(): void {
  gapCount = 0;
}

/** How many of the bytes before `address` will be dropped. */
export function droppedBefore(address: usize): usize {
  let dropped: usize = 0;
  for (let gap = gaps; gap < gaps + 8 * gapCount && load<usize>(gap) < address; gap += 8)
    dropped += load<usize>(gap, 4) - load<usize>(gap);
  return dropped;
}

function moveDown(target: usize, start: usize, end: usize): usize {
  if (target !== start) memory.copy(target, start, end - start);
  return target + end - start;
}

/** Moves the bytes from `start` to `end` down to `target`, without the gaps. Gives their new end. */
export function moveWithoutGaps(target: usize, start: usize, end: usize): usize {
  let to = target;
  let from = start;
  for (let gap = gaps; gap < gaps + 8 * gapCount; gap += 8) {
    to = moveDown(to, from, load<usize>(gap));
    from = load<usize>(gap, 4);
  }
  forgetGaps();
  return moveDown(to, from, end);
}
