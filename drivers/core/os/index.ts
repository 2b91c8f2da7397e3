import { darwin } from './darwin.ts';
import { linux } from './linux.ts';
import type { Os } from './types.ts';
import { windows } from './windows.ts';

export { MARKER_VARIABLE, type Argv, type ProcessInfo } from './types.ts';

export const os: Os = process.platform === 'win32' ? windows : process.platform === 'darwin' ? darwin : linux;
