import { createSorter } from 'wgsort';
import { requestDevice } from '../../shared/adapter.ts';
import { explain } from '../../shared/explain.ts';
import { expectSame, timeWarm } from '../../shared/timing.ts';
import { timeResident } from './resident.ts';
import { type Order, type Report, SERIES, type Series, timeOf } from './results.ts';

const BUILT_IN = {
  sort: (keys: Float32Array) => keys.toSorted(),
  argsort: (keys: Float32Array) => new Uint32Array(keys.keys()).sort((a, b) => keys[a] - keys[b]),
};

const post = (report: Report) => postMessage(report);

async function race({ sweep, done }: Order): Promise<void> {
  const { operation, sizes, series } = sweep;
  const device = series.includes('gpu') ? await requestDevice() : undefined;
  const sorter = await createSorter(device ? { device } : { backend: 'cpu' });

  for (const size of sizes) {
    const missing = series.filter((name) => timeOf(done, name, size) === undefined);
    if (missing.length === 0) continue;
    const keys = new Float32Array(size).map(Math.random);
    const expected = BUILT_IN[operation](keys);
    const measure = (name: Series) => {
      const check = (result: ArrayLike<number>) => expectSame(SERIES[name], result, expected);
      if (name === 'builtin') return timeWarm(() => BUILT_IN[operation](keys), check);
      if (name === 'resident' && device)
        return timeResident(sorter, device, operation, keys, check);
      const options = { backend: name === 'cpu' ? 'cpu' : 'gpu' } as const;
      return timeWarm(
        () => (operation === 'sort' ? sorter.sort(keys, options) : sorter.argsort(keys, options)),
        check,
      );
    };
    for (const name of missing) post({ point: { series: name, size, ms: await measure(name) } });
  }
}

addEventListener('message', ({ data }: MessageEvent<Order>) => {
  race(data).catch((error) => post({ error: explain(error) }));
});
