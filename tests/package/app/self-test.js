/**
 * Sorts with the package as the app imported it, and describes what happened in one line.
 * `options` go to `createSorter`.
 */
export async function selfTest({ argsort, createSorter, sort }, options) {
  const keys = Float32Array.from({ length: 1000 }, (_, i) => (i * 7919) % 101);
  const order = Array.from(keys.keys()).sort((a, b) => keys[a] - keys[b]);
  const expect = (actual, expected) => {
    if (actual.join() !== expected.join()) throw new Error(`wrong order: ${actual.slice(0, 9)}`);
  };
  expect(await sort(keys), keys.slice().sort());
  expect(await argsort(keys), order);

  const sorter = await createSorter(options);
  expect(await sorter.argsort(keys, { backend: sorter.device ? 'gpu' : 'auto' }), order);
  const side = sorter.stats().gpuCalls === 1 ? 'GPU' : 'CPU';
  sorter.destroy();
  return `sorted on the ${side}`;
}

/** The same for `wgsort/sync`. The longer input needs memory of its own. */
export function syncTest({ argsort, sort }) {
  for (const length of [1000, 300_000]) {
    const keys = new Float32Array(length).map((_, i) => (i * 7919) % 101);
    const expected = keys.slice().sort();
    const [sorted, order] = [sort(keys), argsort(keys)];
    const isStable = (i) => expected[i - 1] !== expected[i] || order[i - 1] < order[i];
    const isRight = (key, i) => sorted[i] === key && keys[order[i]] === key && isStable(i);
    if (!expected.every(isRight)) throw new Error(`wgsort/sync failed on ${length} keys`);
  }
  return 'sorted at once';
}

/** Shows the outcome of `run` in an <output>, and sends it to the address in `?report=`, if any. */
export async function report(run) {
  const text = await run().catch((error) => `${error.name} ${error.code}: ${error.message}`);
  document.body.appendChild(document.createElement('output')).textContent = text;
  const listener = new URLSearchParams(location.search).get('report');
  if (listener) await fetch(listener, { method: 'POST', mode: 'no-cors', body: text });
}
