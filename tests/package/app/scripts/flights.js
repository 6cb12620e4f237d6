// Prints a digest of the order of the flights in a JSON file, and of those in an Arrow file.

import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as flechette from '@uwdata/flechette';
import * as arrow from 'apache-arrow';
import { argsortBy, sortBy } from 'wgsort';

const [json, file] = process.argv.slice(2).map((path) => readFileSync(path));
const digestOf = (rows) => createHash('sha256').update(rows.join()).digest('hex');

const flights = JSON.parse(json).map((flight, row) => ({ ...flight, row }));
const sorted = await sortBy(flights, ['origin', { key: 'delay', descending: true }]);
const digests = { objects: digestOf(sorted.map(({ row }) => row)) };

for (const [name, library] of Object.entries({ arrow, flechette })) {
  const table = library.tableFromIPC(file);
  const delay = { keys: table.getChild('delay'), descending: true };
  digests[name] = digestOf(await argsortBy([table.getChild('distance'), delay]));
}
console.log(JSON.stringify(digests));
