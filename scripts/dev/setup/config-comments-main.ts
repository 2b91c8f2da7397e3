// A step of the build.
import { readFileSync, writeFileSync } from 'node:fs';
import { compiledFile, ownFile } from '../../../drivers/core/own-files.ts';
import { restoreComments } from './config-comments.ts';

const file = compiledFile('drivers/config/schema.d.ts');
const reference = readFileSync(ownFile('docs/reference.md'), 'utf8');
writeFileSync(file, restoreComments(readFileSync(file, 'utf8'), reference));
