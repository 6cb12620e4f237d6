import { argsort, createSorter, sort } from 'wgsort';
import { selfTest } from '../../self-test.js';
import Client from './client.js';

export const dynamic = 'force-dynamic';

export default async function Page() {
  return (
    <main>
      <p id="server">{await selfTest({ argsort, createSorter, sort })}</p>
      <Client />
    </main>
  );
}
