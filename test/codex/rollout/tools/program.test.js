import fc from "fast-check";
import { expect, test } from "vitest";
import { fileReadBy } from "../../../../src/codex/rollout/tools/file-read.ts";
import { programOf, programOfArguments } from "../../../../src/codex/rollout/tools/program.ts";
import { readScript } from "../../../../src/codex/rollout/tools/script.ts";

test.each([
  ["git status --short", "git"],
  ["/usr/local/bin/rg -n x | head", "rg"],
  ["./scripts/check.sh --all", "check.sh"],
  ['tmp=$(mktemp -d) && cd "$tmp" && npx widget', "npx"],
  ["cd 'My Folder'; CI=1 npm test", "npm"],
  ["env -u HOME GOCACHE=/tmp/go go test ./...", "go"],
  ["sudo -u web timeout -k 5 30s nice -n 10 make", "make"],
  ["bash -lc 'cd app && cargo build'", "cargo"],
  ["sh test.sh", "sh"],
  ["set -euo pipefail\necho building\n(cd app && time pnpm build)", "pnpm"],
  ['for f in *.js; do echo "$f"; node --check "$f"; done', "node"],
  ["if [ -f go.mod ]; then go vet; fi", "go"],
  ["while ! curl -s localhost; do sleep 1; done", "curl"],
  ["body='Please see the notes' && gh pr comment -b \"$body\"", "gh"],
  ['head="$(git rev-parse HEAD)"; echo "$head"', "git"],
  ["# what changed\ngit diff", "git"],
  ["python3 - <<'PY'\nimport os\nPY", "python3"],
  ["command -v docker", "command"],
  ["cd app && sleep 30", "sleep"],
  ["$files = Get-ChildItem -Recurse; $files.Count", "Get-ChildItem"],
  [String.raw`.\tools\build.ps1 -Release`, "build.ps1"],
  ['"$EDITOR" notes', null],
  ["x=1", null],
  ["", null],
])("the program of %j is %s", (line, program) => expect(programOf(line)).toBe(program));

test("a command that comes as a list is looked into as well", () => {
  expect(programOfArguments(["bash", "-lc", "cd app && ls"])).toBe("ls");
  expect(programOfArguments([String.raw`C:\Windows\powershell.exe`, "-NoProfile", "-Command", "rg x"])).toBe("rg");
});

test("any line gives a short name or none, and no error", () => {
  const unit = fc.constantFrom(
    ..."( ) { } $( ` ' \" \\ ; | && <<E \n if then for do env sh -c a=".split(" "),
    " ",
    "ls",
  );
  const property = fc.property(fc.string({ unit, maxLength: 40 }), (line) => {
    expect(programOf(line) ?? "none").toMatch(/^[\w.+@-]{1,40}$/);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
  for (const nested of ["(", "$(", "{ ", "if ", "a=$("]) expect(() => programOf(nested.repeat(50_000))).not.toThrow();
});

test("a script is known by the programs and tools that it calls", () => {
  const script = readScript(String.raw`const [a, b] = await Promise.all([
    tools.exec_command({ cmd: "cd \"my app\"\ngit status" }),
    tools.exec_command({ "cmd": 'git diff' }),
    tools.exec_command({ cmd: line }),
    tools.web__run({ search_query: [{ q: "cmd: 'ls'" }] }),
  ]);`);
  expect(script).toMatchObject({
    commands: ["git", "exec_command", "web__run"],
    commandLine: 'cd "my app"\ngit status',
  });
});

test.each([
  ["sed -n '1,80p' src/a.js", "/app/src/a.js"],
  ["nl -ba 'my notes.md' | sed -n 1,20p", "/app/my notes.md"],
  ["head -n 20 /etc/hosts", "/etc/hosts"],
  ["cat a.js b.js", null],
  ["cat *.js", null],
  ["cat > a.js <<E", null],
  ["cat a.js && npm test", null],
  ["sed -i s/a/b/ a.js", null],
])("%j reads the file %s", (line, file) => expect(fileReadBy(line, "/app")).toBe(file));

test.each([
  [
    String.raw`$file = 'src\Widget.lua'; Get-Content -LiteralPath $file -Encoding UTF8`,
    "Get-Content",
    String.raw`src\Widget.lua`,
  ],
  ["$lines=Get-Content a.lua; for($i=1;$i -le 20;$i++){ '{0}' -f $lines[$i] }", "Get-Content", "a.lua"],
  ["Get-Content a.lua -TotalCount 20 | Select-Object -Skip 3", "Get-Content", "a.lua"],
  ["Get-Content a.lua; Get-Content b.lua", "Get-Content", null],
  ["foreach ($f in $files) { Get-Content $f }", "Get-Content", null],
  [
    "$h=@{Accept='a/b'; id=1}; $b=$h | ConvertTo-Json; try { $r=Invoke-WebRequest $u } catch {}",
    "Invoke-WebRequest",
    null,
  ],
  [String.raw`& 'C:\Program Files\sdk\adb.exe' shell ls`, "adb.exe", null],
  [String.raw`$tool = 'C:\bin\check.exe'; & $tool a.lua`, "check.exe", null],
  ["@'\nimport os; print('rm x')\n'@ | python -", "python", null],
  ["$n = 1; function Ask($u) { curl.exe $u }\nAsk 'x' # git", "curl.exe", null],
  [
    "Add-Type -AssemblyName System.Net.Http; $c=[Net.Http.HttpClient]::new(); $c.GetAsync('x').Result",
    "PowerShell",
    null,
  ],
  ["Start-Sleep -Seconds 30", "Start-Sleep", null],
  ["cd app && curl -H 'x; Content-Type : a' localhost", "curl", null],
])("PowerShell: %s", (line, program, file) => {
  expect([programOf(line), fileReadBy(line, null)]).toEqual([program, file]);
});
