#!/usr/bin/env node
import { existsSync, readFileSync } from 'node:fs';
import { countWords } from '@tally/core';

const [argument = '--help'] = process.argv.slice(2);

if (argument === '--version') console.log('1.0.0');
else if (argument === '--help') console.log('Usage: tally FILE');
else if (existsSync(argument)) console.log(countWords(readFileSync(argument, 'utf8')));
else {
  console.error(`tally: no such file: ${argument}`);
  process.exitCode = 2;
}
