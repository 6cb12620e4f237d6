import { createSorter } from 'wgsort';
import { requestDevice } from '../../shared/adapter.ts';
import { messageOf } from '../../shared/dom.ts';
import { expectSame, timeWarm } from '../../shared/timing.ts';
import { timeResident } from './resident.ts';
import { type Report, SERIES, type Series, type Sweep } from './results.ts';

const BUILT_IN = {
  sort: (keys: Float32Array) => keys.toSorted(),
  argsort: (keys: Float32Array) => new Uint32Array(keys.keys()).sort((a, b) => keys[a] - keys[b]),
};

const post = (report: Report) => postMessage(report);

async function race({ operation, sizes, series }: Sweep): Promise<void> {
  const device = series.includes('gpu') ? await requestDevice() : undefined;
  const sorter = await createSorter(device ? { device } : { backend: 'cpu' });

  for (const size of sizes) {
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
    for (const name of series) post({ point: { series: name, size, ms: await measure(name) } });
  }
}

addEventListener('message', ({ data }: MessageEvent<Sweep>) => {
  race(data).catch((error) => post({ error: messageOf(error) }));
});
