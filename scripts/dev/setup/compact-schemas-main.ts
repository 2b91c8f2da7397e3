import { writeFileSync } from 'node:fs';
import { compiledFile } from '../../../drivers/core/own-files.ts';
import { compactSchemas } from './compact-schemas.ts';

writeFileSync(compiledFile('drivers/agents/acp/schemas.json'), JSON.stringify(compactSchemas()));
