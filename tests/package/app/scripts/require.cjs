// Sorts with each entry as `require` gives it, and prints the files that it came from.

const { readFileSync } = require('node:fs');
const { basename } = require('node:path');

import('../self-test.js').then(async ({ selfTest, syncTest }) => {
  await selfTest(require('wgsort'));
  await require('wgsort/slim').init(readFileSync(require.resolve('wgsort/wgsort.wasm')));
  await selfTest(require('wgsort/slim'));
  syncTest(require('wgsort/sync'));
  const entries = ['wgsort', 'wgsort/slim', 'wgsort/sync'];
  console.log(entries.map((entry) => basename(require.resolve(entry))).join(' '));
});
