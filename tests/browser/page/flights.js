// Real columns: US domestic flights, from the Bureau of Transportation Statistics by way of the
// vega-datasets package.

import { tableFromIPC } from 'apache-arrow';

const table = await tableFromIPC(fetch('/data/flights-200k.arrow'));
export const [delay, distance, time] = ['delay', 'distance', 'time'].map((name) =>
  table.getChild(name).toArray(),
);
export const records = await (await fetch('/data/flights-20k.json')).json();
