export async function copyText(text: string): Promise<void> {
  try {
    // Without HTTPS there is no `clipboard` at all.
    await navigator.clipboard.writeText(text);
  } catch (cause) {
    throw new Error('The browser did not allow the copy. Select the text and copy it yourself.', {
      cause,
    });
  }
}
