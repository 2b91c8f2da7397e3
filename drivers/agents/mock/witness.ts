import { AsyncLocalStorage } from 'node:async_hooks';
import type { Receipt } from './control.ts';

/** Whoever runs code in this is given the receipts of each turn that the code starts. The list grows with the turn. */
export const turnWitness = new AsyncLocalStorage<(receipts: readonly Receipt[]) => void>();
