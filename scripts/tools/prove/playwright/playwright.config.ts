import { savedCaseFolders } from '../../../../fixtures/saved-cases.ts';
import { readSharedConfig } from './shared-config.ts';

const config = readSharedConfig();
if (config.metadata.savedCases) savedCaseFolders().add(config.metadata.savedCases);

export default config;
