import path from "node:path";

// What we print for the user to read or to type depends on their system. The tests pass `platform` to see the other one.

/** A word of a command, quoted if the user's shell needs that. */
export function shellWord(word: string, platform = process.platform): string {
  if (platform !== "win32") return /^[\w./:+@,=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  if (/^[\w./\\:+-]+$/.test(word)) return word;
  // cmd.exe and PowerShell both take double quotes, but PowerShell would expand a `$` inside them.
  if (/[$`"%]/.test(word)) return `'${word.replaceAll("'", "''")}'`;
  // A backslash before the closing quote would escape it.
  return `"${word.replace(/\\+$/, "$&$&")}"`;
}

/** `~/shop` for a folder in the user's home folder. Windows ignores case, and Codex often puts `\\?\` before a path there. */
export function withTilde(folder: string, home: string, platform = process.platform): string {
  const { isAbsolute, relative, sep } = platform === "win32" ? path.win32 : path.posix;
  const plain = folder.replace(/^\\\\\?\\/, "");
  const inHome = isAbsolute(plain) ? relative(home, plain) : "..";
  if (isAbsolute(inHome) || inHome.split(sep)[0] === "..") return folder;
  return inHome === "" ? "~" : `~${sep}${inHome}`;
}
