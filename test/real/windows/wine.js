// Runs the packed package with Node's Windows build. Needs Linux on x86-64, `wine`, `micromamba`, `unshare` and `ip`.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { folderWith, ROOT, readText } from "../../support/files.js";

const NODE_VERSION = "22";

const quietly = (command, args, options) => execFileSync(command, args, { stdio: "pipe", ...options }).toString();

/** Installs Node for Windows below `.cache/`, once. */
function windowsNode() {
  const prefix = path.join(ROOT, ".cache", `node-${NODE_VERSION}-windows`);
  const node = path.join(prefix, "node.exe");
  const from = ["--platform", "win-64", "--override-channels", "--channel", "conda-forge"];
  if (!fs.existsSync(node)) quietly("micromamba", ["create", "--yes", ...from, "-p", prefix, `nodejs=${NODE_VERSION}`]);
  return node;
}

/** The package has no native code, so this machine's npm installs the same files as that of Windows. */
function installPackage(folder) {
  const name = quietly("npm", ["pack", "--silent", "--ignore-scripts", "--pack-destination", folder], { cwd: ROOT });
  quietly("npm", ["install", "--prefix", folder, "--no-audit", "--no-fund", path.join(folder, name.trim())]);
}

/** Wine may contact outside hosts, so it gets a network with nothing but loopback. All its processes end with the first. */
async function startNamespaces() {
  const flags = ["--net", "--pid", "--fork", "--kill-child", "--mount-proc"];
  const isRoot = process.getuid() === 0;
  const script = "ip link set lo up && echo ready && exec cat";
  const holder = spawn("unshare", [...flags, ...(isRoot ? [] : ["--map-root-user"]), "sh", "-c", script], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const [ready] = await Promise.race([once(holder.stdout, "data"), once(holder, "exit")]);
  if (!String(ready).startsWith("ready")) throw new Error("unshare could not make the namespaces");
  const first = readText(`/proc/${holder.pid}/task/${holder.pid}/children`).trim();
  const enter = [
    "--target",
    first,
    "--net",
    "--pid",
    "--mount",
    ...(isRoot ? [] : ["--user", "--preserve-credentials"]),
  ];
  return { enter, close: () => Promise.all([once(holder, "exit"), holder.stdin.end()]) };
}

/** A new Windows machine with Node and the package. Its user has no variable set, so every folder is the default one. */
export async function startWindows() {
  const node = windowsNode();
  const scratch = folderWith();
  const prefix = path.join(scratch, "wine");
  const namespaces = await startNamespaces();
  const env = {
    PATH: process.env.PATH,
    HOME: scratch,
    USER: "ada",
    LANG: "C.UTF-8",
    TZ: "UTC",
    WINEPREFIX: prefix,
    WINEDEBUG: "-all",
    // Wine would offer to download these two.
    WINEDLLOVERRIDES: "mscoree,mshtml=",
  };

  let started = 0;
  const endings = [];
  /** Node cannot write to a pipe that Wine passes on, so all output goes to files. */
  function start(...command) {
    const [stdout, stderr] = ["out", "err"].map((name) => path.join(scratch, `${++started}.${name}`));
    const files = [stdout, stderr].map((file) => fs.openSync(file, "w"));
    const child = spawn("nsenter", [...namespaces.enter, ...command], { env, stdio: ["ignore", ...files] });
    for (const file of files) fs.closeSync(file);
    const output = () => ({ stdout: readText(stdout), stderr: readText(stderr) });
    const ended = once(child, "exit").then(([status]) => ({ status, ...output() }));
    endings.push(ended);
    return { output, ended };
  }

  /** A program that still runs, such as `watch`, ends now. Its files are read then, so they must not be deleted sooner. */
  const close = () => Promise.all([namespaces.close(), ...endings]);

  await start("wine", "wineboot", "--init").ended;
  // Node refuses to run on the version of Windows that Wine claims to be by default.
  await start("wine", "winecfg", "-v", "win10").ended;

  /** This machine's path of a file on the drive C. */
  const onLinux = (file) => path.join(prefix, "drive_c", file.slice(3).replaceAll("\\", "/"));
  fs.mkdirSync(onLinux("C:\\tools"));
  installPackage(onLinux("C:\\tools"));

  const startNode = (...args) => start("wine", node, ...args);
  const startInspect = (...args) => startNode("C:\\tools\\node_modules\\rollout-inspector\\bin\\inspect.js", ...args);
  const home = (await startNode("-p", "os.homedir()").ended).stdout.trim();
  return { home, onLinux, startNode, startInspect, close };
}
