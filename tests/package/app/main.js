import { argsort, createSorter, sort } from 'wgsort';
import { argsort as argsortSync, sort as sortSync } from 'wgsort/sync';
import { report, selfTest, syncTest } from './self-test.js';

report(async () => {
  const outcome = await selfTest({ argsort, createSorter, sort });
  syncTest({ argsort: argsortSync, sort: sortSync });
  return outcome;
});
