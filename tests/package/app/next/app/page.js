import { argsort, createSorter, sort } from 'wgsort';
import * as sync from 'wgsort/sync';
import required from '../../required.cjs';
import { selfTest, syncTest } from '../../self-test.js';
import Client from './client.js';

export const dynamic = 'force-dynamic';

export default async function Page() {
  return (
    <main>
      <p id="server">{await selfTest({ argsort, createSorter, sort })}</p>
      <p id="sync">{`${syncTest(sync)}, ${syncTest(required.sync)}`}</p>
      <Client />
    </main>
  );
}
