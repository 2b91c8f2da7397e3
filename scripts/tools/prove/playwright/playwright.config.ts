import { readSharedConfig } from './shared-config.ts';

export default readSharedConfig();
