// A span and metrics for each public call, through OpenTelemetry's API, which does nothing until a program registers an SDK.
//
// INVARIANT: attributes are names, codes and counts. No message of an error is one, since that may quote a value.
import {
  type Attributes,
  type Context,
  type Counter,
  context,
  type Histogram,
  type MeterProvider,
  metrics,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
} from "@opentelemetry/api";
import { FirnError } from "./errors.ts";

const SCOPE = "firndb";
const SECONDS = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];

/** Each is a metric, and an attribute of the span. */
const COUNTS = {
  requests: { name: "firn.storage.requests", unit: "{request}", description: "Calls of the backend" },
  bytesRead: { name: "firn.storage.bytes_read", unit: "By", description: "Bytes fetched from storage" },
  bytesWritten: { name: "firn.storage.bytes_written", unit: "By", description: "Bytes sent to storage" },
  retries: { name: "firn.storage.retries", unit: "{request}", description: "Requests that were sent again" },
  lostRaces: { name: "firn.commit.lost_races", unit: "{race}", description: "Attempts that another writer overtook" },
  cacheHits: { name: "firn.cache.hits", unit: "{entry}", description: "Entries found in the cache" },
  cacheMisses: { name: "firn.cache.misses", unit: "{entry}", description: "Entries looked for in vain" },
};

export type Counts = Record<keyof typeof COUNTS, number>;

function forEachCount<T>(make: (count: keyof Counts) => T): Record<keyof Counts, T> {
  return Object.fromEntries((Object.keys(COUNTS) as (keyof Counts)[]).map((count) => [count, make(count)])) as never;
}

const NONE: Readonly<Counts> = forEachCount(() => 0);
const totals = { ...NONE };

/** Gives a function that says what all the calls of this process have counted since. */
export function startCounting(): () => Counts {
  const before = { ...totals };
  return () => forEachCount((count) => totals[count] - before[count]);
}

let made: { provider: MeterProvider; duration: Histogram; counters: Record<keyof Counts, Counter> } | undefined;

/** Unlike a tracer, a meter does not follow an SDK that is registered later. */
function instruments(): NonNullable<typeof made> {
  const provider = metrics.getMeterProvider();
  if (made?.provider === provider) return made;
  const meter = provider.getMeter(SCOPE);
  const duration = meter.createHistogram("firn.call.duration", {
    unit: "s",
    description: "How long calls take",
    advice: { explicitBucketBoundaries: SECONDS },
  });
  made = {
    provider,
    duration,
    counters: forEachCount((count) => meter.createCounter(COUNTS[count].name, COUNTS[count])),
  };
  return made;
}

/** What a call works on. */
export interface Subject {
  readonly application: string;
  readonly library?: string | undefined;
  readonly branch?: string | undefined;
  readonly symbol?: string | undefined;
}

/** One call, from its start to its end. It counts only its own work, and not that of the calls inside it. */
export class Observation {
  readonly counts: Counts = { ...NONE };
  readonly #startMs = performance.now();
  /** Those of the metrics, which have few distinct values. */
  readonly #attributes: Attributes;
  readonly #span: Span;
  readonly #context: Context;
  #errorType: string | undefined;

  /** Without a `parent`, it lies within the program's active span. */
  constructor(name: string, { application, library, branch, symbol }: Subject, parent?: Observation) {
    this.#attributes = {
      "db.system.name": "firn",
      "db.operation.name": name,
      "firn.application": application,
      ...(typeof library === "string" && { "db.namespace": library }),
    };
    const attributes = {
      ...this.#attributes,
      ...(branch !== undefined && { "firn.branch": branch }),
      ...(typeof symbol === "string" && { "db.collection.name": symbol }),
    };
    const outer = parent ? parent.#context : context.active();
    this.#span = trace.getTracer(SCOPE).startSpan(`firn.${name}`, { kind: SpanKind.CLIENT, attributes }, outer);
    this.#context = trace.setSpan(outer, this.#span);
  }

  /** The metric hears of it at once, since a watch may run for days. */
  count(count: keyof Counts, amount = 1): void {
    this.counts[count] += amount;
    totals[count] += amount;
    instruments().counters[count].add(amount, this.#attributes);
  }

  /** Runs a step of the call, so that other libraries' spans lie within this one. */
  async during<T>(step: () => Promise<T>): Promise<T> {
    try {
      return await context.with(this.#context, step);
    } catch (error) {
      this.fail(error);
      throw error;
    }
  }

  /** Runs the whole call. */
  around<T>(work: (observation: Observation) => Promise<T>): Promise<T> {
    return this.during(() => work(this)).finally(() => this.end());
  }

  fail(error: unknown): void {
    this.#errorType = error instanceof FirnError ? error.code : "_OTHER";
  }

  end(): void {
    const [span, failure] = [this.#span, this.#errorType && { "error.type": this.#errorType }];
    instruments().duration.record((performance.now() - this.#startMs) / 1000, { ...this.#attributes, ...failure });
    if (!span.isRecording()) return;
    for (const [count, { name }] of Object.entries(COUNTS)) span.setAttribute(name, this.counts[count as keyof Counts]);
    if (failure) span.setAttributes(failure).setStatus({ code: SpanStatusCode.ERROR });
    span.end();
  }
}
