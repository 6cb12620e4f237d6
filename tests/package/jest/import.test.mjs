import * as wgsort from 'wgsort';
import * as sync from 'wgsort/sync';
import defineCases from './cases.js';

defineCases(wgsort, sync);
