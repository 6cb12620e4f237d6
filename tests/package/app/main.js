import { argsort, createSorter, sort } from 'wgsort';
import { report, selfTest } from './self-test.js';

report(() => selfTest({ argsort, createSorter, sort }));
