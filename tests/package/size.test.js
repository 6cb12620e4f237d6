// The download must not grow unnoticed. These are the limits of the benchmark's E6 and E7.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';

for (const [entry, mostKilobytes] of Object.entries({ wgsort: 345, 'wgsort/sync': 190 })) {
  test(`${entry} is at most ${mostKilobytes} KB, gzipped`, () => {
    const { length } = gzipSync(readFileSync(new URL(import.meta.resolve(entry))));
    assert.ok(length <= 1000 * mostKilobytes, `${length} bytes`);
  });
}
