/** How base64 begins for a zip and for a gzip file, at the start of a run or after an escaped line end. */
const ARCHIVE_START = /(?:(?<![A-Za-z0-9+/])|(?<=\\[nrt]))(UEsDB[A-P]|H4sI[A-Za-z0-9+/]{2})/g;
/** The first character that is neither base64 nor part of a line end, which may be escaped. */
const RUN_END = /[^\w+/\r\n\\-]|\\(?![nr/]|$)/;
const START_LENGTH = 8;

/** Cuts base64 archives out of a stream of text, such as the data in Playwright's HTML report. */
export class EmbeddedArchives {
  #pending = '';
  #inRun = false;
  /** Base64 is decoded four characters at a time. */
  #undecoded = '';

  /** Yields the bytes of the archive under way, and null at its end. */
  *feed(chunk: string, last = false): Generator<Buffer | null> {
    let text = this.#pending + chunk;
    this.#pending = '';
    // What was carried over begins with two characters of context, which have been looked at already.
    for (
      let from = chunk.length < text.length && text.length - chunk.length === START_LENGTH ? 2 : 0;
      ;
      from = 0
    ) {
      if (!this.#inRun) {
        ARCHIVE_START.lastIndex = from;
        const start = ARCHIVE_START.exec(text);
        if (!start) return void (this.#pending = text.slice(-START_LENGTH));
        [text, this.#inRun] = [text.slice(start.index), true];
      }
      const end = text.search(RUN_END);
      const ends = end >= 0 || last;
      const run = end >= 0 ? text.slice(0, end) : text;
      if (!ends && run.endsWith('\\')) this.#pending = '\\';
      const digits = this.#undecoded + run.replace(/\\[nr]|[\\\r\n]/g, '');
      const whole = ends ? digits.length : digits.length - (digits.length % 4);
      this.#undecoded = digits.slice(whole);
      yield Buffer.from(digits.slice(0, whole), 'base64');
      if (!ends) return;
      yield null;
      [text, this.#inRun] = [text.slice(run.length), false];
    }
  }
}
