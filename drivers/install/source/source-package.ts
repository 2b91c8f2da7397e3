import type { Manifest } from '../manifest.ts';
import type { Workspace } from './workspace.ts';

/** A package before it is packed: a folder of a workspace, or a ready-made tarball. */
export type SourcePackage = {
  /** As its publisher would publish it. */
  manifest: Manifest;
} & ({ kind: 'folder'; dir: string; workspace: Workspace } | { kind: 'tarball'; file: string });
