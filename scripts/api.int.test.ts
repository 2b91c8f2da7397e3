// Whatever is in the snapshot is promised to users. A line may be added; none may go.
import { readdirSync, readFileSync } from 'node:fs';
import type { Command } from 'commander';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { ownFile } from '../drivers/core/own-files.ts';

const { exports: entries } = JSON.parse(readFileSync(ownFile('package.json'), 'utf8'));
const typed = Object.keys(entries).filter((name) => entries[name].import);
const program = ts.createProgram(
  typed.map((name) => ownFile(entries[name].import.types)),
  { module: ts.ModuleKind.NodeNext, strict: true, types: ['node'] },
);
const checker = program.getTypeChecker();

function isOurs({ name, declarations = [] }: ts.Symbol) {
  const hidden = declarations.some(
    (node) =>
      node.getSourceFile().fileName.includes('/node_modules/') ||
      ts.getJSDocTags(node).some(({ tagName }) => tagName.text === 'internal') ||
      ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier,
  );
  return !hidden && !/^(_|#|prototype$)/.test(name);
}

function listMembers(type: ts.Type, depth: number): string[] {
  const own = checker.getPropertiesOfType(checker.getNonNullableType(type)).filter(isOurs);
  return own.flatMap((member) => {
    const inner = checker.getTypeOfSymbol(member);
    const nested = depth > 1 && !checker.isArrayLikeType(checker.getNonNullableType(inner));
    const below = nested ? listMembers(inner, depth - 1) : [];
    return below.length ? below.map((name) => `${member.name}.${name}`) : [member.name];
  });
}

const resolveAlias = (symbol: ts.Symbol) =>
  symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;

function findMemberTypes(exported: ts.Symbol) {
  const symbol = resolveAlias(exported);
  const value = checker.getTypeOfSymbol(symbol);
  // The fixtures and matchers are the type arguments of `test` and `expect`.
  return symbol.flags & ts.SymbolFlags.Variable
    ? (value.aliasTypeArguments ?? (value as ts.TypeReference).typeArguments ?? [])
    : [checker.getDeclaredTypeOfSymbol(symbol)];
}

function describeExport(exported: ts.Symbol) {
  const symbol = resolveAlias(exported);
  const value = checker.getTypeOfSymbol(symbol);
  const types = findMemberTypes(exported);
  const members = types.flatMap((type) => listMembers(type, exported.name === 'PlatformConfig' ? 3 : 1));
  const [call] = symbol.flags & ts.SymbolFlags.Function ? value.getCallSignatures() : [];
  const parameters = call ? `(${call.parameters.map(({ name }) => name).join(', ')})` : '';
  return [exported.name + parameters, ...members.sort().map((name) => `  ${name}`)];
}

function describeCommand(command: Command, parent = ''): string[] {
  const name = parent + command.name();
  return [
    name,
    ...command.options.map(({ flags }) => `  ${flags}`).sort(),
    ...command.commands.flatMap((inner) => describeCommand(inner, `${name} `)),
  ];
}

test('the exports, fixtures, matchers, config fields, commands and flags are the promised ones', async () => {
  const lines = typed.flatMap((name) => {
    const source = program.getSourceFile(ownFile(entries[name].import.types));
    const module = source && checker.getSymbolAtLocation(source);
    if (!module) throw new Error(`The entry ${name} is not built.`);
    const exported = checker.getExportsOfModule(module).sort((a, b) => (a.name < b.name ? -1 : 1));
    return [`\n# platform-e2e${name.slice(1)}`, ...exported.flatMap(describeExport)];
  });
  lines.push('\n# The command line');
  for (const file of readdirSync(ownFile('scripts/cli'))
    .filter((name) => !name.includes('.test.'))
    .sort()) {
    const exported: Record<string, () => Command> = await import(ownFile('scripts/cli', file));
    for (const [name, make] of Object.entries(exported))
      if (name.endsWith('Command')) lines.push(...describeCommand(make()));
  }
  await expect(`${lines.join('\n').trim()}\n`).toMatchFileSnapshot('api.snapshot.txt');
});

test("a user's editor shows a sentence for each config field, fixture and matcher", () => {
  const listExtensions = (entry: string, name: string) => {
    const source = program.getSourceFile(ownFile(entries[entry].import.types));
    const module = source && checker.getSymbolAtLocation(source);
    const exported = module && checker.tryGetMemberInModuleExports(name, module);
    if (!exported) throw new Error(`The entry ${entry} has no ${name}.`);
    return findMemberTypes(exported).flatMap((type) => checker.getPropertiesOfType(type).filter(isOurs));
  };
  const members = [
    ...listExtensions('.', 'test'),
    ...listExtensions('.', 'expect'),
    ...listExtensions('./config', 'PlatformConfig'),
  ];
  const names = members.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(['orchestrator', 'toHaveOutput', 'workspace']));
  expect(names.filter((_, index) => !members[index]?.getDocumentationComment(checker).length)).toEqual([]);
});
