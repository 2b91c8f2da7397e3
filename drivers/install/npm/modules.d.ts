// The published types of these describe older majors, so the parts in use are declared here.

declare module 'npm-packlist' {
  interface Tree {
    path: string;
    package: object;
    isProjectRoot: boolean;
  }
  export default function packlist(
    tree: Tree,
    options?: { prefix: string; workspaces: string[] },
  ): Promise<string[]>;
}

declare module '@npmcli/config' {
  export default class Config {
    constructor(options: object);
    readonly data: Map<string, { data: Record<string, unknown> }>;
    load(): Promise<void>;
    get(key: string): unknown;
  }
}

declare module '@npmcli/config/lib/definitions/index.js' {
  const definitions: object;
  export default definitions;
}

declare module '@npmcli/package-json' {
  export default class PackageJson {
    readonly content: object;
    create(path: string): this;
    fromContent(content: object): this;
    normalize(options: { steps: string[] }): Promise<this>;
  }
}
