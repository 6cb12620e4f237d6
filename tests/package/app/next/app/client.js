'use client';

import { useEffect } from 'react';
import { argsort, createSorter, sort } from 'wgsort';
import { report, selfTest } from '../../self-test.js';

export default function Client() {
  useEffect(() => {
    report(() => selfTest({ argsort, createSorter, sort }));
  }, []);
  return null;
}
