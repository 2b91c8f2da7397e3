const NEWLINE = 10;
export const FRAME_LIMIT_MB = 8;

export class FrameTooLarge extends Error {
  constructor() {
    super(`a frame over the limit of ${FRAME_LIMIT_MB} MB`);
  }
}

/** The lines of a stream. Unlike readline it has a limit, and tells when the last one was cut off. */
export async function* linesOf(input: AsyncIterable<Buffer>): AsyncGenerator<{ text: string; cut: boolean }> {
  let [parts, size]: [Buffer[], number] = [[], 0];
  const take = (): string => {
    const text = Buffer.concat(parts).toString().trim();
    [parts, size] = [[], 0];
    return text;
  };
  for await (const chunk of input) {
    for (let start = 0; start < chunk.length;) {
      const end = chunk.includes(NEWLINE, start) ? chunk.indexOf(NEWLINE, start) : chunk.length;
      parts.push(chunk.subarray(start, end));
      if ((size += end - start) > FRAME_LIMIT_MB * 1024 * 1024) throw new FrameTooLarge();
      const text = end < chunk.length ? take() : '';
      start = end + 1;
      if (text) yield { text, cut: false };
    }
  }
  const text = take();
  if (text) yield { text, cut: true };
}
