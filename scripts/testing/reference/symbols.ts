// The package's public names and their doc comments, as an editor sees them.
import path from 'node:path';
import ts from 'typescript';
import { ownFile } from '../../../drivers/core/own-files.ts';
import { squeezed } from '../../../drivers/core/text.ts';

export const ENTRIES = {
  'platform-e2e': 'fixtures/index.ts',
  'platform-e2e/config': 'fixtures/config.ts',
  'platform-e2e/suites': 'e2e-tests/platform/suites.ts',
  'platform-e2e/drivers': 'drivers/index.ts',
};
export type Entry = keyof typeof ENTRIES;

/** A public name as the reference shows it. */
export interface Item {
  /** With its parameters, if it is called. */
  name: string;
  text: string;
  example?: string;
  /** The file and line at which its comment belongs. */
  where: string;
}

const program = ts.createProgram(
  Object.values(ENTRIES).map((file) => ownFile(file)),
  { module: ts.ModuleKind.NodeNext, strict: true, types: ['node'], allowImportingTsExtensions: true },
);
export const checker = program.getTypeChecker();

export function listExports(entry: Entry): ts.Symbol[] {
  const source = program.getSourceFile(ownFile(ENTRIES[entry]));
  const module = source && checker.getSymbolAtLocation(source);
  if (!module) throw new Error(`${ENTRIES[entry]} cannot be read.`);
  return checker
    .getExportsOfModule(module)
    .map((symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol));
}

export function findExport(entry: Entry, name: string): ts.Symbol {
  const found = listExports(entry).find((symbol) => symbol.name === name);
  if (!found) throw new Error(`${entry} does not export ${name}.`);
  return found;
}

function isPublic({ name, declarations = [] }: ts.Symbol): boolean {
  const isHidden = (node: ts.Declaration): boolean =>
    node.getSourceFile().fileName.includes('/node_modules/') ||
    ts.getJSDocTags(node).some(({ tagName }) => tagName.text === 'internal') ||
    (ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier) !== 0;
  return declarations.length > 0 && !declarations.some(isHidden) && !/^(_|#|prototype$)/.test(name);
}

/** In the order of the source, which the checker does not keep for a mapped type. */
export function listMembers(type: ts.Type): ts.Symbol[] {
  const members = checker.getPropertiesOfType(checker.getNonNullableType(type)).filter(isPublic);
  const findFile = ({ declarations }: ts.Symbol) => declarations?.[0]?.getSourceFile();
  const files = [...new Set(members.map(findFile))];
  const findStart = ({ declarations }: ts.Symbol) => declarations?.[0]?.pos ?? 0;
  return members.sort(
    (a, b) => files.indexOf(findFile(a)) - files.indexOf(findFile(b)) || findStart(a) - findStart(b),
  );
}

/** An object of options is shown by its fields, since its name would say nothing. */
function showParameter(parameter: ts.Symbol): string {
  const node = parameter.valueDeclaration;
  if (!node || !ts.isParameter(node)) return parameter.name;
  if (/^(Cluster)?Run(Ref|Location)?$/.test(node.type?.getText() ?? '') && !ts.isIdentifier(node.name))
    return 'run';
  if (ts.isIdentifier(node.name) && node.name.text !== 'options')
    return node.dotDotDotToken
      ? `...${parameter.name}`
      : parameter.name + (checker.isOptionalParameter(node) ? '?' : '');
  const fields = checker.getNonNullableType(checker.getTypeOfSymbol(parameter)).getProperties();
  return `{ ${fields.map(({ name }) => name).join(', ')} }`;
}

/** Undefined for what cannot be called. */
export function listParameters(symbol: ts.Symbol): string[] | undefined {
  const [call] = checker.getNonNullableType(checker.getTypeOfSymbol(symbol)).getCallSignatures();
  return call?.parameters.map(showParameter);
}

export function describe(symbol: ts.Symbol, name?: string): Item {
  const parameters = name === undefined ? listParameters(symbol) : undefined;
  const example = symbol.getJsDocTags(checker).find((tag) => tag.name === 'example')?.text;
  const node = symbol.declarations?.[0];
  const source = node?.getSourceFile();
  const line = (source?.getLineAndCharacterOfPosition(node?.getStart() ?? 0).line ?? 0) + 1;
  return {
    name: name ?? (parameters ? `${symbol.name}(${parameters.join(', ')})` : symbol.name),
    text: squeezed(ts.displayPartsToString(symbol.getDocumentationComment(checker))),
    example: example && squeezed(ts.displayPartsToString(example)),
    where: `${path.relative(ownFile(), source?.fileName ?? '')}:${line}`,
  };
}
