import * as imported from 'wgsort/sync';
import required from '../required.cjs';
import { syncTest } from '../self-test.js';

console.log(`${syncTest(imported)}, ${syncTest(required.sync)}`);
