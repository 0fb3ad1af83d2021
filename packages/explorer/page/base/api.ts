// Calls to the server, and a hook that keeps a call's answer.
import { useEffect, useRef, useState } from "preact/hooks";
import type { LibraryCalls, OwnCalls, Place, Reply } from "../../src/wire.ts";

type Calls = OwnCalls & LibraryCalls;

/** A view that follows changes asks again after this long, or after ten times as long as the answer took. */
const POLL_MS = 1500;

export class Failure extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

export async function call<Name extends keyof Calls>(
  on: Place | null,
  name: Name,
  args: Parameters<Calls[Name]>,
  { signal, ...options }: { readonly signal?: AbortSignal; readonly [option: string]: unknown } = {},
): Promise<ReturnType<Calls[Name]>> {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) throw new Failure("token", "This address has no token. Open the one that `firn ui` has printed.");
  const body = JSON.stringify({ call: name, on, args, options });
  const headers = { authorization: `Bearer ${encodeURIComponent(token)}` };
  const response = await fetch("/call", { method: "POST", headers, body, signal: signal ?? null }).catch(() => {
    throw new Failure("offline", "The explorer does not answer. Is `firn ui` still running?");
  });
  if (!response.ok) throw new Failure("refused", await response.text());
  const reply = JSON.parse(await response.text(), (_, value) =>
    value?.$ === "time" ? new Date(value.ms) : value,
  ) as Reply;
  if ("failure" in reply) throw new Failure(reply.failure.code, inPageTerms(reply.failure.parts));
  return reply.value as ReturnType<Calls[Name]>;
}

/** The library's messages name its calls and options, which mean nothing here. */
function inPageTerms(parts: Extract<Reply, { failure: unknown }>["failure"]["parts"]): string {
  return parts
    .map(({ text, hint }) => (hint?.kind === "call" ? "" : text))
    .join("")
    .replace(/^Cannot (aggregate|scan|describe)\b/, "Cannot read")
    .replace(/`[\w.]+` must be a valid Date, or an/, "The time must be an")
    .trim();
}

export interface Answer<T> {
  /** While a new question is under way, that of the one before. */
  readonly value: T | undefined;
  readonly error: Error | undefined;
  readonly isLoading: boolean;
  retry(): void;
}

/** It asks again whenever `question` changes as JSON, and cancels a call that is no longer wanted. */
export function useAnswer<T>(
  question: unknown,
  ask: (signal: AbortSignal) => Promise<T>,
  { follows = false, isPaused = false } = {},
): Answer<T> {
  const waits = useRef(isPaused);
  waits.current = isPaused;
  const [tries, setTries] = useState(0);
  const key = JSON.stringify([question, tries]);
  const [state, setState] = useState<{ key?: string; value?: T; error?: Error }>({});
  useEffect(() => {
    const stop = new AbortController();
    let timer: number | undefined;
    async function run(isAgain = false): Promise<void> {
      const start = performance.now();
      const outcome = await ask(stop.signal).then(
        (value) => ({ value }),
        (error: Error) => ({ error }),
      );
      if (stop.signal.aborted) return;
      const isFinal = "error" in outcome && ["token", "refused", "offline"].includes((outcome.error as Failure).code);
      // What is shown stays, with a word that it is no longer live.
      if (isAgain && isFinal) dispatchEvent(new CustomEvent("ended", { detail: outcome.error.message }));
      else if (!(isAgain && waits.current)) setState({ key, ...outcome });
      if (follows && !isFinal) later(Math.max(POLL_MS, 10 * (performance.now() - start)));
    }
    function later(ms: number): void {
      timer = setTimeout(() => (document.hidden || waits.current ? later(POLL_MS) : run(true)), ms);
    }
    void run();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [key, follows]);
  const isLoading = state.key !== key;
  return {
    value: state.value,
    error: isLoading ? undefined : state.error,
    isLoading,
    retry: () => setTries(tries + 1),
  };
}

/** The answer to one call. */
export function useCall<Name extends keyof Calls>(
  on: Place | null,
  name: Name,
  args: Parameters<Calls[Name]>,
  { follows, ...options }: { readonly follows?: boolean; readonly [option: string]: unknown } = {},
): Answer<ReturnType<Calls[Name]>> {
  return useAnswer([on, name, args, options], (signal) => call(on, name, args, { ...options, signal }), {
    follows: follows ?? false,
  });
}
