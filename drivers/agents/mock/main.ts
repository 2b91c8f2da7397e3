// The mock agent as a lane starts it: CONTROL_PORT TRANSCRIPT [--scripts FILE], with "-" for the default one.
// Whatever a harness adds after those is ignored.
import { splitLogFlag } from '../acp/frame.ts';
import { reportTo } from './control.ts';
import { SCRIPTS_FLAG } from './scripts.ts';
import { serveTranscript } from './serve.ts';
import { readTranscript } from './transcript.ts';

const [logFile, port, file, flag, scripts] = splitLogFlag(process.argv.slice(2));
await serveTranscript(
  await readTranscript(file === '-' ? undefined : file),
  reportTo(Number(port)),
  logFile,
  flag === SCRIPTS_FLAG ? scripts : undefined,
);
