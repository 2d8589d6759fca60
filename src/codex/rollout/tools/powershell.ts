// Finds the commands in a line of PowerShell. A bash parser takes its values and hash keys for programs.

/** What bash has no use for: an assignment to `$name`, a cmdlet, a here-string, a hash, a .NET type, the call operator. */
const SIGNS =
  /(?:^|[;\n{(])\s*(?:\$[\w:]+\s*\+?=(?!=)|& |@['"]\r?\n|foreach\s*\(|\[[\w.]+\]::)|(?:^|[;\n{(|=])\s*[A-Z][a-z]+(?:[A-Z][a-z]+)?-[A-Z][A-Za-z]+(?:\s|$)/;

const QUOTED = /'[^']*'|"(?:[^"\\]|\\.)*"|<<[\s\S]*/g;

export const isPowerShell = (line: string): boolean =>
  /^\s*@['"]\r?\n/.test(line) || SIGNS.test(line.replace(QUOTED, "''"));

const TOKEN = new RegExp(
  [
    String.raw`(?<text>@'[\s\S]*?(?:\n'@|$)|@"[\s\S]*?(?:\n"@|$)|'(?:[^']|'')*'?|"(?:[^"\x60]|\x60[\s\S]|"")*"?)`,
    String.raw`(?<skipped>#.*|\x60\r?\n)`,
    String.raw`(?<variable>\$[\w:]+)`,
    String.raw`(?<opening>&&|\|\||[;\n|({=])`,
    String.raw`(?<word>[)}&]|\[[^\]\s]*\]+|[^\s;|(){}='"$]+)`,
  ].join("|"),
  "g",
);

const KEYWORDS =
  /^(?:if|elseif|else|for|foreach|while|until|do|switch|try|catch|finally|return|throw|param|begin|process|end)$/i;

/** A command begins with a name or a path. A number, an operator or a type begins an expression. */
const NAME = /^(?:[\p{L}_]|\.{1,2}[\\/])/u;

/** Each command with its arguments, in the order in which they are written. A variable that was given a text stands for it. */
export function powerShellCommands(line: string): string[][] {
  const tokens = [...line.matchAll(TOKEN)].filter(({ groups }) => !groups?.skipped);
  const [commands, ownFunctions, values] = [[] as string[][], new Set<string>(), new Map<string, string>()];
  let current: string[] | null = null;
  let atStart = true;
  for (const [index, { 0: token, groups = {} }] of tokens.entries()) {
    const [before, after] = [tokens[index - 1]?.[0], tokens[index + 1]?.[0]];
    const value = groups.text ? token.replace(/^['"]|['"]$/g, "") : (values.get(token.toLowerCase()) ?? token);
    if (groups.text && before === "=") values.set(tokens[index - 2]?.[0].toLowerCase() ?? "", value);
    if (groups.variable && after === "=") values.delete(token.toLowerCase());
    if (before === "function") ownFunctions.add(token);

    const isName = atStart && groups.word && NAME.test(token) && after !== "=" && token !== "function";
    if (groups.opening || token === ")" || token === "}") current = null;
    else if (current) current.push(value);
    else if (before === "&" || (isName && !KEYWORDS.test(token))) {
      current = [value];
      commands.push(current);
    }
    // After `=` in an argument such as `--name=value`, the command goes on.
    const isInArgument = token === "=" && before?.startsWith("-");
    atStart =
      (Boolean(groups.opening) && !isInArgument) || token === "}" || (!current && /^(?:in|return)$/.test(token));
  }
  return commands.filter(([name = ""]) => !ownFunctions.has(name));
}
