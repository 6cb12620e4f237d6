import { setTimeout as sleep } from 'node:timers/promises';
import { create } from 'webgpu';
import { createSorter } from 'wgsort';

const keys = Float32Array.from({ length: 50_000 }, (_, i) => -i);

/** Dawn crashes if its GPU object is collected while it still has work to report. */
async function destroyDuringCall({ backend, warm }) {
  const sorter = await createSorter({ gpu: create([]), backend });
  if (warm) await sorter.sort(keys);
  const outcome = sorter.sort(keys, { backend: 'gpu' }).catch((error) => error.code);
  // Long enough for the call to reach the device, but no turn of the event loop lets it answer.
  for (let i = 0; i < 20; i++) await null;
  sorter.destroy();
  for (let i = 0; i < 10; i++) {
    globalThis.gc();
    await sleep(10);
  }
  return outcome;
}

const opening = await destroyDuringCall({ backend: 'cpu' });
const compiling = await destroyDuringCall({ backend: 'gpu' });
const mapping = await destroyDuringCall({ backend: 'gpu', warm: true });
console.log(opening, compiling, mapping);
