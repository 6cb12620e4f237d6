import * as wgsort from 'wgsort';
import { selfTest } from '../self-test.js';

console.log(await selfTest(wgsort));
