import { vi } from 'vitest';
import * as wgsort from 'wgsort';
import * as sync from 'wgsort/sync';
import defineCases from './cases.js';

// Before the first call, so that the module loads under them too.
vi.useFakeTimers(process.env.TO_FAKE ? { toFake: process.env.TO_FAKE.split(' ') } : {});
defineCases(wgsort, sync);
