import * as wgsort from './node_modules/wgsort/dist/index.js';
import { selfTest } from './self-test.js';

postMessage(await selfTest(wgsort).catch(String));
