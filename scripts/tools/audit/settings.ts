import { z } from 'zod';
import { readDocument, type Document } from './documents.ts';

export const SETTINGS_FILE = 'testing/audit.json';

const word = z.string().min(1);
const settingsSchema = z.strictObject({
  schemaVersion: z.literal(1).optional(),
  prWorkflows: z.array(word).optional(),
  releaseWorkflows: z.array(word).optional(),
  ignore: z.array(word).default([]),
  integration: z.array(word).default([]),
  runBy: z.record(word, z.union([word.transform((one) => [one]), z.array(word)])).default({}),
});
export type Settings = Document<z.infer<typeof settingsSchema>>;

export function readSettings(root: string): Settings {
  const none = { value: settingsSchema.parse({}), at: () => ({ file: SETTINGS_FILE, line: 1 }) };
  return readDocument(root, SETTINGS_FILE, settingsSchema) ?? none;
}
