// The mock agent as a lane starts it: CONTROL_PORT TRANSCRIPT, with "-" for the default one.
// Whatever a harness adds after those is ignored.
import { reportTo } from './control.ts';
import { serveTranscript } from './serve.ts';
import { readTranscript } from './transcript.ts';

const [port, file] = process.argv.slice(2);
await serveTranscript(await readTranscript(file === '-' ? undefined : file), reportTo(Number(port)));
process.exit(0);
