// The mock agent as a lane starts it: CONTROL_PORT TRANSCRIPT, with "-" for the default one.
// Whatever a harness adds after those is ignored.
import { splitLogFlag } from '../acp/frame.ts';
import { reportTo } from './control.ts';
import { serveTranscript } from './serve.ts';
import { readTranscript } from './transcript.ts';

const [logFile, port, file] = splitLogFlag(process.argv.slice(2));
await serveTranscript(await readTranscript(file === '-' ? undefined : file), reportTo(Number(port)), logFile);
