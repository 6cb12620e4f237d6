'use client';

import { useEffect } from 'react';
import { argsort, createSorter, sort } from 'wgsort';
import * as sync from 'wgsort/sync';
import required from '../../required.cjs';
import { report, selfTest, syncTest } from '../../self-test.js';

export default function Client() {
  useEffect(() => {
    report(async () => {
      syncTest(sync);
      syncTest(required.sync);
      return selfTest({ argsort, createSorter, sort });
    });
  }, []);
  return null;
}
