import { sort } from 'wgsort';

// A short Buffer is a view into memory that it shares with other Buffers.
const [before, text, after] = ['zz', 'wgsort', 'aa'].map((letters) => Buffer.from(letters));
const copy = await sort(text);
await sort(text, { out: text, descending: true });
console.log(`${Buffer.from(copy.buffer)} ${before} ${text} ${after}`);
