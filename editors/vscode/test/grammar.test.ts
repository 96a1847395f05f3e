// Runs the grammar through the tokenizer that Visual Studio Code uses.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

const registry = new Registry({
  onigLib: loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => ({
    createOnigScanner,
    createOnigString,
  })),
  loadGrammar: (scope) => {
    const path = `syntaxes/${scope.endsWith("cues") ? "cues" : "gambol"}.tmLanguage.json`;
    return Promise.resolve(parseRawGrammar(readFileSync(path, "utf8"), path));
  },
});

/** Each token's text with its innermost scope, and how many rules are still open at the end. */
async function tokenize(source: string, scope = "source.gambol"): Promise<{ tokens: [string, string][]; depth: number }> {
  const grammar = await registry.loadGrammar(scope);
  assert(grammar);
  const tokens: [string, string][] = [];
  let state = INITIAL;
  for (const line of source.split("\n")) {
    const result = grammar.tokenizeLine(line, state);
    for (const token of result.tokens) {
      tokens.push([line.slice(token.startIndex, token.endIndex).trim(), token.scopes.at(-1) ?? ""]);
    }
    state = result.ruleStack;
  }
  return { tokens, depth: state.depth - 1 };
}

function check(title: string, source: string, expected: Record<string, string>): void {
  void test(title, async () => {
    const { tokens } = await tokenize(source);
    for (const [text, scope] of Object.entries(expected)) {
      assert.equal(tokens.find((token) => token[0] === text)?.[1], `${scope}.gambol`, text);
    }
  });
}

check("declarations", "@export component Guard { on update(dt) { }\n initial state Idle { }\n require shared hp: int\n task go() }", {
  "@export": "entity.other.attribute-name",
  component: "storage.type",
  Guard: "entity.name.type",
  on: "storage.type.function",
  update: "support.function.hook",
  initial: "storage.modifier",
  state: "storage.type",
  shared: "storage.modifier",
  int: "support.type.primitive",
  go: "entity.name.function",
});

check("words that are keywords only in some places", "state = message.match(on, test).if\nlet race = shared", {
  state: "variable.other",
  message: "variable.other",
  match: "entity.name.function",
  on: "variable.other",
  test: "variable.other",
  if: "variable.other.property",
  race: "variable.other",
  shared: "variable.other",
});

check("numbers and ranges", "for i in 0..MAX { get<Body>(0xFF, 1_000.5e-3) }", {
  "0": "constant.numeric",
  "..": "keyword.operator",
  MAX: "variable.other.constant",
  get: "entity.name.function",
  "0xFF": "constant.numeric",
  "1_000.5e-3": "constant.numeric",
});

check("strings with code in them", 'print("a\\n{hp:.2} {f(by: "in")} \\q tail", after)', {
  "\\n": "constant.character.escape",
  hp: "variable.other",
  ":.2": "constant.other.format",
  by: "variable.other",
  in: "string.quoted.double",
  "\\q": "invalid.illegal.escape",
  tail: "string.quoted.double",
  after: "variable.other",
});

check("what spans lines, and what does not", '/* a /* b */\nstill */\n"""\nlong\n"""\n"open\nnext\n/// doc', {
  still: "comment.block",
  long: "string.quoted.triple",
  next: "variable.other",
  "/// doc": "comment.line.documentation",
});

void test("cues", async () => {
  const source = `and cast.say it's "hi $who" 'a $b' speed=1.5 \\\n  more # why\nwait 2`;
  const { tokens } = await tokenize(source, "source.gambol-cues");
  const scoped = tokens.filter(([text, scope]) => text && scope.endsWith(".cues") && !text.includes('"'));
  assert.deepEqual(Object.fromEntries(scoped), {
    and: "keyword.control.cues",
    "cast.say": "entity.name.function.cues",
    hi: "string.quoted.double.cues",
    $who: "variable.other.cues",
    "'a $b'": "string.quoted.single.cues",
    speed: "variable.parameter.cues",
    "1.5": "constant.numeric.cues",
    "\\": "constant.character.escape.cues",
    "# why": "comment.line.cues",
    wait: "entity.name.function.cues",
    "2": "constant.numeric.cues",
  });
});

void test("the examples and the library leave nothing open or invalid", async () => {
  const scripts = ["../../examples", "../../stdlib/gam"].flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => `${folder}/${name}`),
  );
  assert(scripts.length > 0);
  for (const script of scripts.filter((name) => name.endsWith(".gam"))) {
    const { tokens, depth } = await tokenize(readFileSync(script, "utf8"));
    assert.deepEqual([depth, tokens.filter(([, scope]) => scope.startsWith("invalid"))], [0, []], script);
  }
});
