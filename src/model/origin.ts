/** Where a thread ran, as its `session_meta` says. Each is null in the versions that do not write it. */
export interface Origin {
  /** The provider's name in the user's configuration, such as `openai`, `azure` or `ollama`. */
  provider: string | null;
  /** Whether that is one of Codex's built-in providers for a model on the user's own machine. */
  localProvider: boolean;
  /** The program that started the thread, such as `codex_cli_rs` or `codex_vscode`. */
  originator: string | null;
  gitBranch: string | null;
  /** The remote's address, without a user name or password. */
  gitRepository: string | null;
}

/** How one version of Codex works out the "context left" on its screen. */
export interface ScreenTraits {
  /** Early versions take the reasoning tokens off the last usage. */
  leavesOutReasoning: boolean;
  /** Early versions cut the percentage, where later ones round it. */
  roundsDown: boolean;
  /** The share of the model's raw window that `model_context_window` holds: 1 at first, then 0.95. */
  windowShare: number;
  /** The share of the raw window at which Codex compacts by default. */
  compactionShare: number;
  /** `/status` divides by the raw window, and so differs from the footer. */
  statusUsesRawWindow: boolean;
  /** False if no screen of this version was seen, and these are the traits of the nearest older one. */
  observed: boolean;
}

/** What depends on the version of Codex that began a thread. Nothing outside `codex/` compares version numbers. */
export interface Traits {
  screen: ScreenTraits;
  /** Up to Codex 0.160 a local compaction's request leaves the tools out, and so misses the cache. */
  localCompactionHasTools: boolean;
  /** Set if the version is newer than any that was tested: the newest one that was, such as `0.177`. */
  newerThanTested: string | null;
}

export const UNKNOWN_ORIGIN: Origin = {
  provider: null,
  localProvider: false,
  originator: null,
  gitBranch: null,
  gitRepository: null,
};

/** The traits of current versions, which also stand in where a file names none. */
export const CURRENT_TRAITS: Traits = {
  screen: {
    leavesOutReasoning: false,
    roundsDown: false,
    windowShare: 0.95,
    compactionShare: 0.9,
    statusUsesRawWindow: false,
    observed: true,
  },
  localCompactionHasTools: true,
  newerThanTested: null,
};
