import required from './required.cjs';
import { report, selfTest, syncTest } from './self-test.js';

report(async () => {
  syncTest(required.sync);
  return selfTest(required.wgsort);
});
