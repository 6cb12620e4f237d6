// The calls that an app would make on real columns.

import { sort } from 'wgsort';
import { assertSame, checkBothBackends } from '../page/assert.js';
import { ownSorter } from '../page/devices.js';
import { delay, distance, records, time } from '../page/flights.js';

function orderedBy(length, compare) {
  return Uint32Array.from(Array.from({ length }, (_, row) => row).sort(compare));
}

export default {
  async 'a column, with no set-up and on the GPU'() {
    const keys = Float32Array.from(delay);
    assertSame(await sort(keys), keys.toSorted(), 'sort');
    await checkBothBackends(await ownSorter(), { op: 'sort', keys }, keys.toSorted());
  },

  async 'the quantiles and the worst delays'() {
    const sorter = await ownSorter();
    const keys = Float32Array.from(delay);
    await checkBothBackends(sorter, { op: 'quantiles', keys, qs: [0.05, 0.5, 0.95] });
    await checkBothBackends(sorter, { op: 'topk', keys, k: 100 });
  },

  async 'the table by two columns'() {
    const expected = orderedBy(delay.length, (a, b) => delay[b] - delay[a] || time[a] - time[b]);
    const call = { op: 'argsortBy', keys: [{ keys: delay, descending: true }, time] };
    await checkBothBackends(await ownSorter(), call, expected);
  },

  async 'the table by three columns'() {
    const expected = orderedBy(
      delay.length,
      (a, b) => distance[a] - distance[b] || time[b] - time[a] || delay[a] - delay[b],
    );
    const call = { op: 'argsortBy', keys: [distance, { keys: time, descending: true }, delay] };
    await checkBothBackends(await ownSorter(), call, expected);
  },

  async 'its records by airport and date'() {
    const airports = [...new Set(records.map((record) => record.origin))].sort();
    const origin = Uint8Array.from(records, (record) => airports.indexOf(record.origin));
    const date = Float64Array.from(records, (record) => Date.parse(`${record.date} UTC`));
    const byText = (a, b) => (a > b) - (a < b);
    const expected = orderedBy(
      records.length,
      (a, b) =>
        byText(records[a].origin, records[b].origin) || byText(records[b].date, records[a].date),
    );
    const call = { op: 'argsortBy', keys: [origin, { keys: date, descending: true }] };
    await checkBothBackends(await ownSorter(), call, expected);
  },
};
