// What the reference says, read from the code.
import type { Command, Option } from 'commander';
import ts from 'typescript';
import { z } from 'zod';
import { platformSchema } from '../../../drivers/config/schema.ts';
import { CHECK_IDS, CHECKS, checkStage, STAGES } from '../../../drivers/core/checks.ts';
import { findCall } from '../../../drivers/lane/applicable.ts';
import { createProgram } from '../../cli/program.ts';
import {
  checker,
  describe,
  ENTRIES,
  findExport,
  listExports,
  listMembers,
  listParameters,
  type Entry,
  type Item,
} from './symbols.ts';

export interface Section {
  title: string;
  /** What the section is about, if that is a name in the code. */
  subject?: Item;
  usage?: string;
  items: Item[];
}

const byName = (a: Item, b: Item): number => Number(a.name > b.name) - Number(a.name < b.name);
const asSentence = (text: string): string =>
  text.replace(/^./, (first) => first.toUpperCase()).replace(/[^.]$/, '$&.');
const showValues = (values: readonly unknown[]): string =>
  values.map((value) => `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``).join(', ');

function addFacts(text: string, choices?: readonly unknown[], preset?: unknown): string {
  const isSaid = preset === undefined || /^(\{\}|\[\]|false)$/.test(JSON.stringify(preset));
  const facts = [choices && `One of ${showValues(choices)}.`, !isSaid && `Default: ${showValues([preset])}.`];
  return text && [text, ...facts].filter(Boolean).join(' ');
}

function describeCommand(command: Command, parents: string[]): Section[] {
  const names = [...parents, command.name()];
  const where = `the command "${names.join(' ')}"`;
  const item = (name: string, from: Pick<Option, 'description' | 'argChoices' | 'defaultValue'>): Item => ({
    name,
    text: addFacts(asSentence(from.description), from.argChoices, from.defaultValue),
    where,
  });
  const own = {
    title: names.join(' '),
    subject: item('', { description: command.description() }),
    usage: `platform-e2e ${names.join(' ')} ${command.usage()}`,
    items: [
      ...command.registeredArguments.map((argument) => item(argument.name(), argument)),
      ...command.options.map((option) => item(option.flags, option)),
    ],
  };
  const inner = command.commands.flatMap((one) => describeCommand(one, names));
  return own.items.length > 0 ? [own, ...inner] : inner;
}

export async function listCommands(): Promise<Section[]> {
  return (await createProgram()).commands.flatMap((command) => describeCommand(command, []));
}

type Schema = z.core.JSONSchema.JSONSchema;

/** The types have the comments, and the schema has the defaults and the choices. */
function describeFields(type: ts.Type, schema: Schema, prefix = ''): Item[] {
  return listMembers(type).flatMap((field) => {
    const own = (schema.properties?.[field.name] ?? {}) as Schema;
    const item = describe(field, prefix + field.name);
    const inner = own.properties ? describeFields(checker.getTypeOfSymbol(field), own, `${item.name}.`) : [];
    return [{ ...item, text: addFacts(item.text, own.enum, inner[0] ? undefined : own.default) }, ...inner];
  });
}

export function listConfigFields(): Item[] {
  const schema = z.toJSONSchema(platformSchema, { io: 'input', unrepresentable: 'any' });
  return describeFields(
    checker.getDeclaredTypeOfSymbol(findExport('platform-e2e/config', 'PlatformConfig')),
    schema,
  ).sort(byName);
}

/** The fixtures and the matchers are the type arguments of `test` and `expect`. */
function listExtensions(name: string): ts.Symbol[] {
  const type = checker.getTypeOfSymbol(findExport('platform-e2e', name));
  return (type.aliasTypeArguments ?? (type as ts.TypeReference).typeArguments ?? []).flatMap(listMembers);
}

export const listFixtures = (): Item[] => listExtensions('test').map((one) => describe(one, one.name));

/** The fixture that a test would pass, for the matchers whose first parameter has another name. */
const SUBJECTS: Record<string, string> = { subject: 'surfaces', own: 'kradle', surface: 'kradle.pages' };

export const listMatchers = (): Item[] =>
  listExtensions('expect')
    .map((matcher) => {
      const [subject = '', ...rest] = listParameters(matcher) ?? [];
      return describe(matcher, `expect(${SUBJECTS[subject] ?? subject}).${matcher.name}(${rest.join(', ')})`);
    })
    .sort(byName);

export function listApi(): Section[] {
  const seen = new Set<ts.Symbol>();
  return (Object.keys(ENTRIES) as Entry[]).flatMap((entry) => {
    const exported = listExports(entry).filter((symbol) => !seen.has(symbol) && seen.add(symbol));
    const types = exported.flatMap((symbol): Section | [] => {
      if (!(symbol.flags & ts.SymbolFlags.Type)) return [];
      const type = checker.getDeclaredTypeOfSymbol(symbol);
      // What a class inherits is listed once, under the class that has it first.
      const inherited = symbol.flags & ts.SymbolFlags.Class ? (type.getBaseTypes() ?? []) : [];
      const members = listMembers(type).filter(
        ({ name }) => !inherited.some((base) => base.getProperty(name)),
      );
      const items = symbol.name === 'PlatformConfig' ? [] : members.map((member) => describe(member));
      return { title: symbol.name, subject: describe(symbol, symbol.name), items };
    });
    const items = exported
      .filter(({ flags }) => !(flags & ts.SymbolFlags.Type))
      .map((one) => describe(one, one.flags & ts.SymbolFlags.Function ? undefined : one.name));
    return [{ title: `From ${entry}`, items }, ...types];
  });
}

export const listChecks = (): Section[] =>
  STAGES.map((stage) => ({
    title: `Checks of ${stage}`,
    items: CHECK_IDS.filter((id) => checkStage(id) === stage).map((id) => ({
      name: id,
      text: asSentence(CHECKS[id]),
      example: findCall(id),
      where: 'drivers/core/checks.ts',
    })),
  }));
