const PREVIEW_LENGTH = 10_000;

/** Sentences, with no separator but the commas that a space follows. */
function isProse(start: string): boolean {
  const lines = start.split('\n').filter((line) => line.trim());
  const share = (pattern: RegExp) =>
    lines.filter((line) => pattern.test(line)).length / lines.length;
  const commas = new Set(lines.map((line) => line.split(/[,;]/).length));
  const isSpacedTable = lines.length > 1 && commas.size === 1 && !commas.has(1);
  const isOneColumn = /^[^\s,:]+( [^\s,:]+)?\n./.test(start) && !start.includes('\n\n');
  // A short letter is mostly address and greetings, but these come in paragraphs.
  const hasParagraphs = start.split(/\n\s*\n/).length > 3;
  const long = share(/^\s*(\S+ +){4}/);
  const hasSentences = /\p{Ll}[.!?]$/mu.test(start) && (hasParagraphs ? long > 0 : long >= 0.2);
  return hasSentences && share(/[\t|]|[,;]\S|^".*"$/) < 0.5 && !isSpacedTable && !isOneColumn;
}

/** Any text parses as CSV, so what is plainly something else is turned away first. */
export function refuseOtherFormats(text: string): void {
  const trimmed = text.trim();
  const [start, end] = [trimmed.slice(0, PREVIEW_LENGTH), trimmed.slice(-100)];
  const refuse = (what: string) => {
    throw new Error(`It holds ${what}, not a table of separated values.`);
  };
  const isTagged = /^<[?!a-z]/i.test(start) && /(<\/[\w:-]+|\/|--)>$/.test(end);
  // HTML may leave its last tags open.
  if (isTagged || /^<(!doctype|html)\b/i.test(start)) refuse('HTML, SVG or XML');
  if (/^(\{\s*["}]|\[\s*[-[\]{"\d])/.test(start) && /[\]}]$/.test(end)) refuse('JSON');
  if (isProse(start)) refuse('running text');
}
